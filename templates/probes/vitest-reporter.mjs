export default globalThis[Symbol.for("pawl.VitestReporter")];
