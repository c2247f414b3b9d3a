import { ApiError, found } from '../errors.ts';
import type { Label, Repo } from '../model/repo.ts';
import { type Call, created, demand, ok, type Routes } from '../route.ts';

const shape = (repo: Repo, { id, name, description }: Label) => ({
  ...{
    id,
    node_id: `LA_${id}`,
    name,
    description,
    color: 'ededed',
    default: false,
    archived_at: null,
    archived_by: null,
  },
  url: `${repo.apiUrl}/labels/${name}`,
});

const labelOf = ({ repo, params }: Call) => found(repo.labels.get(params.name));

function described({ body }: Call): string {
  if (body.description?.length > 100 || body.name?.length > 50) throw new ApiError(422, 'Validation Failed');
  return body.description;
}

export const labelRoutes: Routes = {
  'POST /repos/{owner}/{repo}/labels': (call) => {
    demand(call, 'write');
    const { repo, site, body } = call;
    if (repo.labels.has(body.name))
      throw new ApiError(422, 'Validation Failed', [{ resource: 'Label', code: 'already_exists', field: 'name' }]);
    const label = { id: site.nextId(), name: body.name, description: described(call) };
    repo.labels.set(label.name, label);
    return created(shape(repo, label));
  },

  'GET /repos/{owner}/{repo}/labels/{name}': (call) => ok(shape(call.repo, labelOf(call))),

  'PATCH /repos/{owner}/{repo}/labels/{name}': (call) => {
    demand(call, 'write');
    return ok(shape(call.repo, Object.assign(labelOf(call), { description: described(call) })));
  },
};
