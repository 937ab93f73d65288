// Extensions that a set-up compiles, for an interpreter to load.

export const NATIVE_SOURCE = /\.(c|cc|cpp|cxx|h|hpp|pyx|pxd|rs|f90)$/;

export const NATIVE_OUTPUT = /\.(so|pyd|dylib|bundle|node)$/;
