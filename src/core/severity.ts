/** Most severe first. */
export const SEVERITIES = ['BLOCKING', 'CRITICAL', 'WARNING', 'INFO'] as const;
export type Severity = (typeof SEVERITIES)[number];

/** Most confident first. */
export const CONFIDENCES = ['verified', 'likely', 'uncertain'] as const;
export type Confidence = (typeof CONFIDENCES)[number];

export function isAtLeast(severity: Severity, floor: Severity): boolean {
  return SEVERITIES.indexOf(severity) <= SEVERITIES.indexOf(floor);
}

/** The kinds of remark, the weightiest first. */
export const REMARKS = ['old-defect', 'hazard', 'tests', 'text', 'cleanup'] as const;
