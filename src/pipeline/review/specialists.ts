import { type ChangedFile, linesOf } from '../../core/change.ts';
import { exclusionByName } from './exclusions.ts';
import apiContract from './prompts/specialists/api-contract.md';
import dataMigration from './prompts/specialists/data-migration.md';
import diagram from './prompts/specialists/diagram.md';
import maintainability from './prompts/specialists/maintainability.md';
import performance from './prompts/specialists/performance.md';
import security from './prompts/specialists/security.md';
import testing from './prompts/specialists/testing.md';
import ui from './prompts/specialists/ui.md';

export interface Specialist {
  key: string;
  brief: string;
  /** It runs on a part that has such a file. */
  concerns(file: ChangedFile): boolean;
}

const PROSE = /\.(md|mdx|rst|txt|adoc)$|(^|\/)(LICENSE|NOTICE|AUTHORS)$/i;
const DEPENDENCY_LIST = /(requirements[^/]*|CMakeLists)\.txt$/i;
const SOURCE =
  /\.([cm]?[jt]sx?|py|go|rs|java|kts?|scala|groovy|cs|fs|c|cc|cpp|h|hpp|mm?|swift|rb|php|exs?|erl|hs|clj|dart|lua|pl|r|zig|sh|bash|ps1|sql|vue|svelte|astro)$/i;
const TEST = /(^|\/)(tests?|specs?|__tests__|e2e|testdata)\/|[._-](test|spec)\.\w+$|(^|\/)test_[^/]+$|Tests?\.\w+$/;
const DATA =
  /\.(sql|prisma|avsc)$|migrat|(^|[/._-])(schemas?|models?|entity|entities|alembic|flyway|liquibase|db|seeds?)[/._-]/i;
const API =
  /\.(proto|graphql|gql|thrift|d\.ts|h|hpp)$|openapi|swagger|(^|[/._-])(apis?|crds?|cli|cmd|public|sdk|schemas?)[/._-]|(route|router|controller|handler|endpoint|resolver|serializer)s?[/._-]|(^|\/)(index\.[cm]?[jt]s|__init__\.py|lib\.rs|urls\.py|views\.py)$/i;
const INTERFACE = /\.([jt]sx|vue|svelte|astro|html?|s?css|sass|less|hbs|ejs|erb|twig|xaml)$|\.component\.ts$/i;
const CONFIGURATION = /\.(json|ya?ml|toml|tf|gradle|bat|cmd|psm1)$|(^|\/)(Dockerfile|Makefile|Jenkinsfile)$/i;
const DIAGRAM = /\.(mmd|mermaid|puml|plantuml|dot|gv|d2|drawio)$/i;
const DIAGRAM_IN_PROSE =
  /^\s*(```\s*(mermaid|plantuml)|@startuml|(flowchart|graph) (TD|TB|LR|RL|BT)|\w+Diagram\b)|\w\s?(->>|-->>|-\.->)|[\])}]\s?-->/;

/** Whether its name says that it is text which runs, or which configures what runs. */
export function isCodeOrConfig(path: string): boolean {
  return [SOURCE, INTERFACE, CONFIGURATION].some((name) => name.test(path));
}

export function isTest(path: string): boolean {
  return TEST.test(path);
}

export function isProductCode({ path }: ChangedFile): boolean {
  return SOURCE.test(path) && !TEST.test(path) && !exclusionByName(path);
}

export const SPECIALISTS: Specialist[] = [
  { key: 'security', brief: security, concerns: ({ path }) => !PROSE.test(path) || DEPENDENCY_LIST.test(path) },
  { key: 'data-migration', brief: dataMigration, concerns: ({ path }) => DATA.test(path) && !PROSE.test(path) },
  { key: 'testing', brief: testing, concerns: ({ path }) => SOURCE.test(path) || TEST.test(path) },
  { key: 'performance', brief: performance, concerns: isProductCode },
  {
    key: 'api-contract',
    brief: apiContract,
    concerns: ({ path }) => API.test(path) && !PROSE.test(path) && !TEST.test(path),
  },
  { key: 'maintainability', brief: maintainability, concerns: isProductCode },
  { key: 'ui', brief: ui, concerns: ({ path }) => INTERFACE.test(path) },
  {
    key: 'diagram',
    brief: diagram,
    concerns: (file) =>
      DIAGRAM.test(file.path) ||
      (PROSE.test(file.path) && linesOf(file).some(({ text }) => DIAGRAM_IN_PROSE.test(text))),
  },
];
