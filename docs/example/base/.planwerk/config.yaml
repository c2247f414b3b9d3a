project:
  setup: npm install --no-audit --no-fund
