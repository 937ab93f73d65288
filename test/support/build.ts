let built: Promise<unknown> | undefined;

/** Tests drive the bundled command, so it is built before they start. */
export default async function build() {
  await (built ??= import("../../scripts/bundle.mjs"));
}
