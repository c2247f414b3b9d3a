import { delimit } from './template.ts';

/** How a project is built and tested. Its commands run only in the sandbox. */
export interface Project {
  setup?: string;
  test?: string;
  env: Record<string, string>;
}

export function projectBlock({ setup, test }: Project): string {
  const lines = [setup && `This set-up has run:\n${setup}`, test && `The tests run with:\n${test}`];
  return delimit('project', lines.filter(Boolean).join('\n\n'));
}
