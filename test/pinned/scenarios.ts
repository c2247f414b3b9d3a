import { EDITING } from './editing.ts';
import { FEATURE_WIKI } from './feature-wiki.ts';
import { READING } from './reading.ts';

export const SCENARIOS = { ...READING, ...EDITING, ...FEATURE_WIKI };
