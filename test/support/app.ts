import { generateKeyPairSync } from 'node:crypto';

/** Installs a GitHub App on the fake, and gives the variables that sign in as it. */
export function installApp(github, tokenLifeMs = 3_600_000) {
  const { publicKey, privateKey } = generateKeyPairSync('rsa', {
    modulusLength: 2048,
    publicKeyEncoding: { type: 'spki', format: 'pem' },
    privateKeyEncoding: { type: 'pkcs1', format: 'pem' },
  });
  github.app = { account: github.addUser('helper[bot]', 'write'), publicKey, tokenLifeMs };
  return { PLANWERK_APP_ID: '1', PLANWERK_APP_PRIVATE_KEY: privateKey };
}
