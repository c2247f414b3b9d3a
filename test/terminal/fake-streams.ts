import { PassThrough } from 'node:stream';

/** Streams whose stderr collects its output in `text`. */
export function fakeStreams(terminal = {}) {
  const stderr = {
    ...terminal,
    text: '',
    write(chunk) {
      this.text += chunk;
      return true;
    },
  };
  return { stdin: Object.assign(new PassThrough(), terminal), stdout: new PassThrough(), stderr };
}
