// File names that are not UTF-8, such as Latin-1's "café". Each of their high bytes stands as a lone surrogate.
import { isUtf8 } from "node:buffer";

const SURROGATES = 0xdc00;

export const isUtf8Name = (name: string): boolean => !/\p{Surrogate}/u.test(name);

/** The entries that a command prints with `-z`. */
export function namesIn(output: Buffer): string[] {
  if (isUtf8(output)) return output.toString().split("\0").slice(0, -1);
  const entries = output.toString("latin1").split("\0").slice(0, -1);
  const escaped = (byte: number): string => String.fromCodePoint(byte < 0x80 ? byte : SURROGATES + byte);
  return entries
    .map((entry) => Buffer.from(entry, "latin1"))
    .map((bytes) => (isUtf8(bytes) ? bytes.toString() : Array.from(bytes, escaped).join("")));
}

export function bytesOf(name: string): Buffer {
  if (isUtf8Name(name)) return Buffer.from(name);
  const bytes = (it: string): Buffer =>
    isUtf8Name(it) ? Buffer.from(it) : Buffer.of((it.codePointAt(0) ?? 0) - SURROGATES);
  return Buffer.concat(Array.from(name, bytes));
}
