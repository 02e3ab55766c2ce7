import { randomUUID } from "node:crypto";

export interface Order {
  id: string;
  cents: number;
  charge?: string;
}

export class Orders {
  private readonly byId = new Map<string, Order>();

  open(cents: number): Order {
    const order = { id: randomUUID(), cents };
    this.byId.set(order.id, order);
    return order;
  }

  find(id: string): Order | undefined {
    return this.byId.get(id);
  }
}
