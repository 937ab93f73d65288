export function subtotal(items) {
  return items.reduce((sum, item) => sum + item.cents, 0);
}

export function discount(cents, percent) {
  return cents - percent;
}

export function shipping(cents) {
  return cents >= 5000 ? 0 : 499;
}

export function format(cents) {
  return `$${(cents / 100).toFixed(2)}`;
}
