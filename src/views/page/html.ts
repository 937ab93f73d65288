import { printable } from "../../core/text.ts";

/** Markup. Whatever else goes into a template is text. */
export interface Html {
  markup: string;
}

export type Part = Html | string | number | false | undefined | readonly Part[];

function render(part: Part): string {
  if (part === false || part === undefined) return "";
  if (typeof part !== "object") return printable(String(part)).replaceAll(/[&<>"']/g, (it) => `&#${it.charCodeAt(0)};`);
  return "markup" in part ? part.markup : part.map(render).join("");
}

/** Not named `html`, as the formatter would then put whitespace into the templates, where `pre` shows it. */
export function h(strings: TemplateStringsArray, ...parts: Part[]): Html {
  return { markup: strings.reduce((markup, string, index) => markup + render(parts[index - 1]) + string) };
}

export function section(title: string, body: Part): Part {
  const id = title.toLowerCase().replaceAll(/\W+/g, "-");
  return render(body) !== "" && h`<section id="${id}"><h2>${title}</h2>${body}</section>`;
}

export function list(items: readonly string[], limit = 100): Part {
  const shown =
    items.length > limit ? [...items.slice(0, limit), `and ${items.length - limit} more, which are left out`] : items;
  return items.length > 0 && h`<ul>${shown.map((item) => h`<li>${item}</li>`)}</ul>`;
}

export const aside = (text: Part): Html => h`<p class="aside">${text}</p>`;
