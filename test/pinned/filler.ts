// A text that has to be long is made of one line, which the pinned files hold as a count.
export const FILLER = 'This line only makes the text long.\n';

export function fold(text: string): string {
  return text.replace(
    /(?:This line only makes the text long\.(\n|\\n| ))(?:This line only makes the text long\.\1)+/g,
    (run, end) => {
      const count = run.length / (FILLER.trim() + end).length;
      return `{{${count} times filler${end}}}`;
    },
  );
}

export function unfold(text: string): string {
  return text.replace(/\{\{(\d+) times filler(\n|\\n| )\}\}/g, (_, count, end) =>
    (FILLER.trim() + end).repeat(Number(count)),
  );
}
