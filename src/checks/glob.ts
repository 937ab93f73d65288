export { isFile } from "../system/glob.ts";
