import { listOrders } from './orders.js';

export function addRoutes(app) {
  app.get('/orders', async (request, response) => {
    response.json(await listOrders(request.customer.id));
  });
}
