import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { messageOf, UserError } from '../../core/errors.ts';
import { oneLine } from '../../core/text.ts';
import type { Logins } from './logins.ts';

export interface FileRules {
  denyRead: string[];
  allowRead: string[];
  allowWrite: string[];
  denyWrite: string[];
}

/** The operating system's sandbox. The library holds its state per process, so only one may be open at a time. */
export interface Confinement {
  /** Where its relays and its proxy listen. */
  sockets: string[];
  /** The file of the authority that commands must trust to reach a private registry. */
  certificate: string | undefined;
  /** The command line that runs a shell command confined. */
  wrap(command: string, rules: FileRules): Promise<string[]>;
  /** No host can be reached while `work` runs. */
  offline<T>(work: () => Promise<T>): Promise<T>;
  /** Call once after each wrapped command. */
  tidy(): void;
  close(): Promise<void>;
}

const LOOPBACK = ['localhost', '127.0.0.1', '::1'];
/** The library opens this to every command. */
const SHARED_TEMP = '/tmp/claude';
/** On Linux the relay to the proxy starts beside the command, which must not overtake it. */
const AWAIT_RELAY = 'for _ in {1..400}; do { : </dev/tcp/127.0.0.1/3128; } 2>/dev/null && break; sleep 0.005; done';

export async function confine(
  hosts: string[],
  logins: Logins,
  onBlocked: (host: string) => void,
): Promise<Confinement> {
  if (process.platform !== 'linux' && process.platform !== 'darwin') throw noSandbox('it needs Linux or macOS');
  const { SandboxManager: manager } = await import('@anthropic-ai/sandbox-runtime');
  const isPrivate = (host: string): boolean => logins.swaps.some(({ origin }) => new URL(origin).hostname === host);
  // Only to put a login into a request does the proxy open TLS.
  const swapping = logins.swaps.length > 0 && {
    tlsTerminate: { excludeDomains: hosts.map((host) => host.replace(/:\d+$/, '')).filter((host) => !isPrivate(host)) },
    async filterRequest(request: Request): Promise<{ action: 'allow' | 'deny'; reason?: string }> {
      const reason = logins.refusal(request);
      return reason ? { action: 'deny', reason } : { action: 'allow' };
    },
  };
  const config = {
    ...(swapping && { credentials: { allowPlaintextInject: true } }),
    // On Linux a command has its own network, and the folders with the machine's sockets are hidden from it.
    network: {
      allowedDomains: hosts,
      deniedDomains: [],
      allowAllUnixSockets: process.platform === 'linux',
      ...swapping,
    },
    filesystem: { denyRead: [], allowWrite: [], denyWrite: [] },
    // The library searches our own working directory before each command, and that is read-only anyway.
    mandatoryDenySearchDepth: 1,
  };
  const refuse = async ({ host, port }: { host: string; port?: number }): Promise<boolean> => {
    onBlocked(port === undefined || port === 80 || port === 443 ? host : `${host}:${port}`);
    return false;
  };
  await manager.initialize(config, refuse).catch((error: unknown) => {
    throw noSandbox(messageOf(error));
  });
  for (const { origin, standIn, real } of logins.swaps)
    manager.getSentinelRegistry().registerWithSentinel(standIn, standIn, real, [new URL(origin).hostname]);
  const sockets = [
    ...new Set([manager.getLinuxHttpSocketPath() ?? [], manager.getLinuxSocksSocketPath() ?? []].flat()),
  ];
  const library = dirname(createRequire(import.meta.filename).resolve('@anthropic-ai/sandbox-runtime/package.json'));
  const plumbing = [library, ...sockets];
  // An allowed host on this machine or a private network is only reachable through the proxy.
  const direct = LOOPBACK.filter((name) => !hosts.some((host) => host.replace(/:\d+$/, '') === name)).join(',');
  const prelude = [
    `export NO_PROXY=${direct} no_proxy=${direct}`,
    ...(process.platform === 'linux' ? [AWAIT_RELAY] : []),
  ];
  return {
    sockets: [...sockets, join(tmpdir(), `srt-mux-${process.pid}-0.sock`)],
    certificate: manager.getMitmCA()?.certPath,
    async wrap(command: string, rules: FileRules): Promise<string[]> {
      const filesystem = {
        ...rules,
        allowRead: [...new Set([...rules.allowRead, ...plumbing])],
        denyWrite: [...rules.denyWrite, ...(existsSync(SHARED_TEMP) ? [SHARED_TEMP] : [])],
      };
      return (await manager.wrapWithSandboxArgv([...prelude, command].join('\n'), '/bin/bash', { filesystem })).argv;
    },
    async offline<T>(work: () => Promise<T>): Promise<T> {
      manager.updateConfig({ ...config, network: { ...config.network, allowedDomains: [] } });
      return work().finally(() => manager.updateConfig(config));
    },
    tidy: () => manager.cleanupAfterCommand(),
    close: () => manager.reset(),
  };
}

export function noSandbox(cause: string): UserError {
  const fix =
    process.platform === 'linux'
      ? 'Install bubblewrap, socat and ripgrep (`sudo apt-get install bubblewrap socat ripgrep`) and allow unprivileged user namespaces (on Ubuntu 24.04: `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`)'
      : 'Use Linux, macOS or WSL 2';
  return new UserError(
    `Claude's commands need a sandbox, and it does not work here: ${oneLine(cause)}. ${fix}. On a machine that is itself disposable and holds no secrets, pass --no-sandbox.`,
  );
}
