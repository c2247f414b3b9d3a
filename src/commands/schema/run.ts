import * as z from 'zod';
import { elaborationSchema } from '../../core/elaboration-schema.ts';
import { UserError } from '../../core/errors.ts';
import { gapReportSchema } from '../../core/gap-analysis-schema.ts';
import { proposeReportSchema } from '../../core/propose-schema.ts';
import { rebaseSchema } from '../../core/rebase-schema.ts';
import { auditDryRunSchema, dryRunSchema, reportSchema } from '../../core/report-schema.ts';
import { preparedReportSchema } from '../../core/review-prepared-schema.ts';
import { syncSchema } from '../../core/sync-schema.ts';
import type { Runtime } from '../../pipeline/services.ts';
import { renderJson } from '../../report/json.ts';

const SCHEMAS = new Map<string, z.ZodType>([
  ['review', reportSchema],
  ['audit', reportSchema],
  ['propose', proposeReportSchema],
  ['gap-analysis', gapReportSchema],
  ['review-prepared', preparedReportSchema],
  ['elaborate', elaborationSchema],
  ['sync', syncSchema],
  ['rebase', rebaseSchema],
  ['review-dry-run', dryRunSchema],
  ['audit-dry-run', auditDryRunSchema],
]);

export function printSchema({ print }: Runtime, name: string): void {
  const schema = SCHEMAS.get(name);
  if (!schema)
    throw new UserError(`There is no schema "${name}". Choose from ${[...SCHEMAS.keys(), 'config'].join(', ')}.`);
  // The input form allows further properties, so a script that validates keeps working when a release adds one.
  print(renderJson(z.toJSONSchema(schema, { target: 'draft-2020-12', io: 'input' })));
}
