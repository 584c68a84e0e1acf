// What the kernel imports from the TypeScript host.

/** Zeroed memory that lives as long as the kernel. Only table builders call it, never a step. */
export declare function allocate(bytes: usize): usize;
