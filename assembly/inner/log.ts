import { Batch } from "../batch";
import { addressOf, Records } from "../support/arrays";
import { InnerEvent } from "./inner";

@unmanaged
export class EventLog {
  events: Records<InnerEvent>;
  capacity: i32;
  count: i32;
  dropped: f64;
}

/** Moves each slot's events into the log. One thread does it, in order, so what is dropped never depends on threads. */
export function collectEvents(log: EventLog, batch: Batch, count: i32): void {
  for (let index = 0; index < count; index++) {
    const slot = batch.slot(index);
    const world = slot.world;
    if (world.extensions == 0) continue;
    for (let position = 0; position < slot.inner.eventCount; position++) {
      const event = slot.inner.events(world.predator_count, world.delay).at(position);
      event.slot = index;
      if (log.count == log.capacity) log.dropped++;
      else memory.copy(addressOf(log.events.at(log.count++)), addressOf(event), offsetof<InnerEvent>());
    }
    slot.inner.eventCount = 0;
  }
}
