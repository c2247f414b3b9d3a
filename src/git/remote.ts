import { UserError } from '../core/errors.ts';
import type { Git, GitCall } from './git.ts';

export interface Remote {
  /** Without credentials. */
  url: string;
  /** How messages name it. */
  label: string;
  /** `user:password` for HTTP basic authentication. */
  credentials?: string;
  /** Whether git may ask the user's own credential helpers. */
  helpers: boolean;
}

/** `missing` is 404, `denied` is 401 or 403, and `unreachable` is anything that may pass by itself. */
export type RemoteFault = 'missing' | 'denied' | 'unreachable';

export class RemoteError extends UserError {
  constructor(
    readonly fault: RemoteFault,
    message: string,
    /** A 403, which unlike a request to sign in says that there is something to keep from us. */
    readonly forbidden = false,
  ) {
    super(message);
  }
}

/** Runs a git command that talks to the remote. */
export async function runRemote(git: Git, remote: Remote, args: string[], call?: GitCall): Promise<string> {
  const { exitCode, stdout, stderr } = await authenticated(git, remote).run(args, call);
  if (exitCode !== 0) throw remoteError(remote, stderr);
  return stdout.toString();
}

export function authenticated(git: Git, remote: Remote): Git {
  const config: Record<string, string> = {
    // Version 2 lets a client ask for any commit by its id.
    'protocol.version': '2',
    // Git gives up on a stalled connection by itself, which also ends its transport helper.
    'http.lowSpeedLimit': '1',
    'http.lowSpeedTime': '60',
  };
  if (!remote.helpers) config['credential.helper'] = '';
  if (remote.credentials) {
    const encoded = Buffer.from(remote.credentials).toString('base64');
    config[`http.${new URL(remote.url).origin}/.extraHeader`] = `Authorization: Basic ${encoded}`;
    // After a redirect git would send that header to the new host.
    config['http.followRedirects'] = 'false';
  }
  return git.with({ config });
}

export function remoteError(remote: Remote, stderr: string): RemoteError {
  if (/repository '.*' not found|error: 404|Repository not found/.test(stderr)) {
    return new RemoteError('missing', `${remote.label} was not found`);
  }
  if (/Authentication failed|could not read (Username|Password)|error: 40[13]|HTTP 40[13]/.test(stderr)) {
    const cause = remote.credentials ? 'refused the credentials' : 'was not found, or needs credentials';
    return new RemoteError('denied', `${remote.label} ${cause}`, /(error:|HTTP) 403/.test(stderr));
  }
  const reason = /^(?:fatal|error): (?:unable to access '.*?': )?(.*)/m.exec(stderr)?.[1] ?? stderr.trim();
  return new RemoteError('unreachable', `${remote.label} could not be fetched (${reason})`);
}
