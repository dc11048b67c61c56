/** Written in the manner of a coding agent that explores a repository: mostly searches, often chained. */
export const reads = [
  'ls -la',
  'git status --short',
  'git log --oneline -15',
  'cat package.json',
  'git diff --stat main...HEAD',
  "sed -n '120,210p' src/server/routes/accounts.ts",
  'wc -l src/server/app.ts src/server/routes/accounts.ts src/server/routes/sessions.ts',
  'grep -rn "createSession" src --include="*.ts" | head -20',
  'grep -n "^export function\\|^export const\\|^export type" src/server/store/postgres.ts | head -40',
  "rg -n --type ts -C 3 'retry(Count|Delay)' packages/worker/src",
  'find . -name "*.test.ts" -not -path "*/node_modules/*" -type f 2>/dev/null | sort | head -30',
  'git show HEAD~2:src/server/config.ts | head -60',
  'git log --format="%h %an %s" -10 -- src/server/store && git branch -a',
  "jq '.dependencies | keys' package.json",
  'ls /home/user/projects/billing/packages/worker/src/jobs/ 2>/dev/null || echo "no jobs folder"',
  'cd /home/user/projects/billing && git diff HEAD -- packages/worker/src/jobs/invoice.ts | head -120',
  'tail -n 50 /home/user/projects/billing/logs/worker.log | grep -i "error\\|timeout"',
  "grep -rhoE 'process\\.env\\.[A-Z_]+' src | sort | uniq -c | sort -rn | head",
  "awk -F: '{print $1}' reports/failures.txt | sort -u",
  'echo "--- schema ---" && cat db/schema.sql | head -80 && echo "--- migrations ---" && ls -1 db/migrations | tail -5',
  'cd /home/user/projects/billing; grep -n "func (s \\*Store)" internal/store/invoices.go; echo ---; ' +
    "sed -n '1,45p' internal/store/invoices.go; echo ---; git log --oneline -3 -- internal/store/invoices.go",
  'grep -rn "TODO\\|FIXME" /home/user/projects/billing/internal/ledger /home/user/projects/billing/internal/store ' +
    '--include="*.go" 2>/dev/null | grep -v _test.go | head -25',
]
