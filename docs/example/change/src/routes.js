import { listOrders, listOrdersByStatus } from './orders.js';

export function addRoutes(app) {
  app.get('/orders', async (request, response) => {
    const { status } = request.query;
    const customerId = request.customer.id;
    response.json(await (status ? listOrdersByStatus(customerId, status) : listOrders(customerId)));
  });
}
