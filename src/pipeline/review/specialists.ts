import { section } from '../../claude/prompt.ts';
import { type ChangedFile, linesOf } from '../../core/change.ts';
import { isInterface, isSource, isTest } from '../../core/file-kinds.ts';
import { exclusionByName } from './exclusions.ts';
import specialistsPrompt from './prompts/specialists.md';

const apiContract = section(specialistsPrompt, 'api-contract');
const dataMigration = section(specialistsPrompt, 'data-migration');
const diagram = section(specialistsPrompt, 'diagram');
const maintainability = section(specialistsPrompt, 'maintainability');
const performance = section(specialistsPrompt, 'performance');
const security = section(specialistsPrompt, 'security');
const testing = section(specialistsPrompt, 'testing');
const ui = section(specialistsPrompt, 'ui');

export interface Specialist {
  key: string;
  brief: string;
  /** It runs on a part that has such a file. */
  concerns(file: ChangedFile): boolean;
}

const PROSE = /\.(md|mdx|rst|txt|adoc)$|(^|\/)(LICENSE|NOTICE|AUTHORS)$/i;
const DEPENDENCY_LIST = /(requirements[^/]*|CMakeLists)\.txt$/i;
const DATA =
  /\.(sql|prisma|avsc)$|migrat|(^|[/._-])(schemas?|models?|entity|entities|alembic|flyway|liquibase|db|seeds?)[/._-]/i;
const API =
  /\.(proto|graphql|gql|thrift|d\.ts|h|hpp)$|openapi|swagger|(^|[/._-])(apis?|crds?|cli|cmd|public|sdk|schemas?)[/._-]|(route|router|controller|handler|endpoint|resolver|serializer)s?[/._-]|(^|\/)(index\.[cm]?[jt]s|__init__\.py|lib\.rs|urls\.py|views\.py)$/i;
const DIAGRAM = /\.(mmd|mermaid|puml|plantuml|dot|gv|d2|drawio)$/i;
const DIAGRAM_IN_PROSE =
  /^\s*(```\s*(mermaid|plantuml)|@startuml|(flowchart|graph) (TD|TB|LR|RL|BT)|\w+Diagram\b)|\w\s?(->>|-->>|-\.->)|[\])}]\s?-->/;

export function isProductCode({ path }: ChangedFile): boolean {
  return isSource(path) && !isTest(path) && !exclusionByName(path);
}

export const SPECIALISTS: Specialist[] = [
  { key: 'security', brief: security, concerns: ({ path }) => !PROSE.test(path) || DEPENDENCY_LIST.test(path) },
  { key: 'data-migration', brief: dataMigration, concerns: ({ path }) => DATA.test(path) && !PROSE.test(path) },
  { key: 'testing', brief: testing, concerns: ({ path }) => isSource(path) || isTest(path) },
  { key: 'performance', brief: performance, concerns: isProductCode },
  {
    key: 'api-contract',
    brief: apiContract,
    concerns: ({ path }) => API.test(path) && !PROSE.test(path) && !isTest(path),
  },
  { key: 'maintainability', brief: maintainability, concerns: isProductCode },
  { key: 'ui', brief: ui, concerns: ({ path }) => isInterface(path) },
  {
    key: 'diagram',
    brief: diagram,
    concerns: (file) =>
      DIAGRAM.test(file.path) ||
      (PROSE.test(file.path) && linesOf(file).some(({ text }) => DIAGRAM_IN_PROSE.test(text))),
  },
];
