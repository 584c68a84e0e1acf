import { Extension, InnerSettings } from "../inner/inner";
import { Lesion } from "../policy/lesion";
import { Records, Values } from "../support/arrays";
import { BitSet } from "../support/bits";
import { EXTENSIONS, MECHANICS, SEVERAL_PREDATORS } from "../support/features";
import { Motion } from "../tables/motions";
import { PatrolCells } from "../tables/patrols";
import { Place, Rest } from "../tables/places";
import { Profile } from "../tables/profiles";
import { Surround } from "../tables/retina";
import { Vantage, View } from "../tables/views";
import { CELL_BYTES, Cell, CellList, Offset, TERRAIN_SLOTS } from "./grid";
import { Settings } from "./settings";
import { Start } from "./start";

/** A config's numbers, and the tables built from them. Worlds share tables wherever they can. */
@unmanaged
export class World extends Settings {
  // Worked out by `deriveNumbers`.
  /** Ticks between sensing a percept and returning it. */
  delay: i32;
  /** The age at which a trace is empty. */
  traceLife: u32;
  /** The longest line of sight that the spider or a predator needs. */
  lineRadius: i32;
  /** The bit that a blocked line sets in a view's key; see tables/views.ts. */
  blockedKey: i32;
  /** Ticks in a day and a night. */
  cycle: i32;
  scanAgeSpan: f64;
  sleepDebtSpan: f64;
  /** The contact above which the spider counts as hurt, for a threat, for fleeing and for waking. */
  threatContact: f64;
  fleeingContact: f64;
  wakingContact: f64;
  columnBytes: i32;
  /** Where the food list starts in a slot, and the kept percepts and the inner state in its reserve. */
  foodOffset: usize;
  keptOffset: usize;
  innerOffset: usize;
  /** After those come the retinas, the plume and the route, and then the reserve ends. */
  retinaOffset: usize;
  plumeOffset: usize;
  routeOffset: usize;
  reserveBytes: usize;
  visualNoise: bool;
  olfactoryNoise: bool;
  motorNoise: bool;
  delayNoise: bool;
  predatorNoise: bool;

  // Tables, in the order they are built.
  profiles: Records<Profile>;
  grid: Cell;
  start: Cell;
  exits: Values<u8>;
  foodCells: CellList;
  lairs: BitSet;
  predatorGround: BitSet;
  patrolCells: PatrolCells;
  /** The record of the zero offset, in the middle of its table. */
  offsets: usize;
  /** Shifts to the four neighbours. */
  neighbours: Values<i32>;
  foodWeights: Values<f64>;
  foodWeightSums: Values<f64>;
  foodScent: Values<f64>;
  predatorScent: Values<f64>;
  traceFading: Values<f32>;
  lines: Values<u16>;
  cones: Values<u16>;
  views: Records<View>;
  vantages: Records<Vantage>;
  motions: Records<Motion>;
  places: Records<Place>;
  rests: Records<Rest>;
  gusts: Values<f64>;
  retinaBits: Values<v128>;
  retinaCones: Values<v128>;
  surrounds: Records<Surround>;
  /** Address 0 if it withholds nothing. */
  withheld: Lesion;
  /** How many different names its predators have. */
  kindCount: i32;
  /** Address 0 for an ordinary reset. */
  startState: Start;
  /** With a pool of maps or of drawn settings, the worlds that an episode may get. They go through the maps in turn. */
  pool: Values<World>;
  poolSize: u32;
  mapCount: u32;
  /** A set of `Extension` bits. */
  extensions: i32;
  inner: InnerSettings;

  @inline has(extensions: i32): bool {
    return EXTENSIONS && (this.extensions & extensions & (MECHANICS ? -1 : ~Extension.retina)) != 0;
  }

  @inline get hasGoal(): bool {
    return MECHANICS && this.goal;
  }

  @inline get hasPlume(): bool {
    return MECHANICS && this.plume;
  }

  @inline get hasGuards(): bool {
    return MECHANICS && this.guard_ticks > 0;
  }

  @inline get hasHarmlessKind(): bool {
    return MECHANICS && this.harmless_kind;
  }

  @inline get hasPredators(): bool {
    return !MECHANICS || this.predator_count > 0;
  }

  /** The same for all the worlds of a pool. */
  @inline get original(): World {
    return this.poolSize > 0 ? this.pool.get(0) : this;
  }

  /** For `do … while (world.hasPredator(++index))`, which is no loop at all in a one-predator build. */
  @inline hasPredator(index: i32): bool {
    return SEVERAL_PREDATORS && index < this.predator_count;
  }

  @inline get cellCount(): i32 {
    return this.width * this.height;
  }

  @inline contains(x: i32, y: i32): bool {
    return u32(x) < u32(this.width) && u32(y) < u32(this.height);
  }

  @inline shift(dx: i32, dy: i32): i32 {
    return dx * this.columnBytes + dy * CELL_BYTES;
  }

  @inline cellAt(x: i32, y: i32): Cell {
    return this.grid.shifted(this.shift(x, y));
  }

  @inline cellByIndex(index: i32): Cell {
    return this.cellAt(index / this.height, index % this.height);
  }

  /** The offsets from one cell to every other. */
  @inline around(cell: Cell): Surroundings {
    return changetype<Surroundings>(this.offsets - changetype<usize>(cell));
  }

  @inline distance(from: Cell, to: Cell): i32 {
    return this.around(from).to(to).distance;
  }

  @inline place(cell: Cell, night: i32): Place {
    return this.places.at(night * TERRAIN_SLOTS + cell.terrain);
  }

  @inline vantage(cell: Cell, night: i32): Vantage {
    return this.vantages.at(i32(cell.index) * 2 + night);
  }
}

@unmanaged
export class Surroundings {
  @inline to(cell: Cell): Offset {
    return changetype<Offset>(changetype<usize>(this) + changetype<usize>(cell));
  }
}
