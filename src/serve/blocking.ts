/**
 * Importing "node:process", as commander does, opens the standard streams, and that stops their pipes from blocking.
 * A read would then have to poll, which costs a millisecond a step. Node has no public way to undo it.
 */
export function blockOnStandardStreams(): void {
  for (const stream of [process.stdin, process.stdout] as { _handle?: { setBlocking?(blocks: boolean): void } }[])
    stream._handle?.setBlocking?.(true);
}
