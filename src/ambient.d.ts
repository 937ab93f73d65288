/** The package's version, filled in by the bundler. */
declare const PAWL_VERSION: string;
