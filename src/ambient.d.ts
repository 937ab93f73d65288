/** The package's version, filled in by the bundler. */
declare const PAWL_VERSION: string;

declare module "fs-native-extensions" {
  export function tryLock(fd: number, options?: { shared?: boolean }): boolean;
}
