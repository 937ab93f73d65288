import assert from "node:assert/strict";
import { test } from "node:test";
import { discount, format, shipping, subtotal } from "../src/cart.mjs";

test("an empty cart costs nothing", () => assert.equal(subtotal([]), 0));
test("quantities multiply", () => assert.equal(subtotal([{ cents: 250, quantity: 3 }]), 750));
test("a discount is a percentage", () => assert.equal(discount(2000, 10), 1800));
test("small orders pay shipping", () => assert.equal(shipping(4999), 499));
test("large orders ship free", () => assert.equal(shipping(5000), 0));
test("prices show two decimals", () => assert.equal(format(1250), "$12.50"));
