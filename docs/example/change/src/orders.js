import { db } from './db.js';

export function listOrders(customerId) {
  return db.query('SELECT id, status, total_cents FROM orders WHERE customer_id = $1', [customerId]);
}

export function listOrdersByStatus(customerId, status) {
  const filter = `customer_id = ${customerId} AND status = '${status}'`;
  return db.raw(`SELECT id, status, total_cents FROM orders WHERE ${filter}`);
}
