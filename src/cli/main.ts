#!/usr/bin/env node
// Declares the commands. Each one's code loads only when it runs, which keeps start-up short.

import "../engine/node/restart.js";
import { Command, Option } from "commander";
import { VERSION } from "../version.js";
import { reportFailure } from "./failure.js";
import { print, printError, routeConsole } from "./terminal.js";

/** Read here as well, since a mistake in the arguments stops commander before it reaches the flag. */
const json = process.argv.find((argument) => argument === "--json" || argument === "--") === "--json";

const program = new Command("salticid")
  .description("A batch simulator of a spider that must eat, sleep and escape predators.")
  .version(VERSION)
  .exitOverride()
  .configureOutput({ writeOut: print, writeErr: printError, outputError: () => {} });

/** `name.js` or `group-name.js`, beside this file, exports the command's `run`. */
function command(usage: string, description: string, ...examples: string[]): Command {
  const group = program.commands.find((known) => usage.startsWith(`${known.name()} `));
  const prefix = group ? `${group.name()}-` : "";
  return (group ?? program)
    .command(usage.slice(prefix.length))
    .description(description)
    .addHelpText("after", `\nExample:\n${examples.map((example) => `  salticid ${example}`).join("\n")}`)
    .action(async function (this: Command) {
      const { run } = await import(`./${prefix}${this.name()}.js`);
      await run(...this.processedArgs, this.opts());
    });
}

const collect = (value: string, earlier: string[] = []) => [...earlier, value];
const THREADS = ["--threads <n>", "threads to use (default: all cores)"] as const;
const OUT = ["--out <dir>", "write a bundle there, or finish the one it holds"] as const;
const QUEUE = [
  "--queue [address]",
  "a Redis server whose workers do the work (default address: SALTICID_QUEUE)",
] as const;
const CSV = ["--csv", "also write the rows as CSV"] as const;
const SET = ["--set <key=value>", "change one value of the world; may be repeated", collect] as const;
const POLICY = [
  "--policy <name>",
  "stay, random, forager, wary_forager, driven, oracle, trained, reference, circuit, a policy's file, or a JavaScript or TypeScript module (default: forager)",
] as const;
const REFLEXES = ["--reflexes <scale>", "give a brain its reflexes back, at this strength (default: 0)"] as const;
const LESION = ["--lesion <sense>", "blank a sense or a signal for the policy; may be repeated", collect] as const;

const withSweepOptions = (sweep: Command, usualSeeds = "0..9999") =>
  sweep
    .option("--seeds <ranges>", `seeds and inclusive ranges of them (default: ${usualSeeds})`)
    .option(
      "--precision <measure=width>",
      "play as many seeds as give intervals of that half-width; may be repeated",
      collect,
    )
    .option("--extend", "add later seeds to the bundle in --out")
    .option("--episodes <n>", "episodes of each seed, from number 0 (default: 1)")
    .option(...POLICY)
    .option(...REFLEXES)
    .option(...LESION)
    .option(...SET)
    .option(...THREADS)
    .option(...QUEUE)
    .option(...CSV)
    .option("--shard <k/n>", "play only the kth of n shares, with k from 1");

withSweepOptions(
  command(
    "sweep [file]",
    "Play many episodes, and summarise them. The file is a plan or a world, in YAML or JSON.",
    "sweep --seeds 0..99999 --set noise=low",
    "sweep study.yaml --out results",
  ),
)
  .option(...OUT)
  .option("--dry-run", "check the plan, list its conditions, and estimate time and disk");

withSweepOptions(
  command(
    "record [file]",
    "Sweep, and also write every step to Parquet, as a data set.",
    "record --seeds 0..999 --out dataset",
  ),
)
  .requiredOption(...OUT)
  .option("--activity", "add a brain's hidden units, gates and logits to each step");

withSweepOptions(
  command(
    "attribute [file]",
    "Find what each sense or module adds to a policy, from every combination of lesions. The file is a plan or a world.",
    "attribute --policy trained --over senses --out why",
    "attribute --policy trained --over vision,smell,alert_center",
  ),
  "0..999",
)
  .option("--over <factors>", "senses, modules, signals, or a list of any of them (default: senses)", collect)
  .option("--permutations <n>", "sample this many orders of the factors (default: 64 past ten factors, or else none)")
  .option(...OUT)
  .option("--dry-run", "list the combinations, and estimate time and disk");

command(
  "verify <dir>",
  "Check the files and results of a sweep, data set, training run, study, certificate, experiment or assay, and play a sample again.",
  "verify results --all",
)
  .option("--sample <n>", "episodes to play again, at least (default: 2000)")
  .addOption(new Option("--all", "play every episode again").conflicts("sample"))
  .option(...THREADS);

command("report <dir>", "Draw a folder of results as one self-contained HTML page.", "report results").option(
  "--out <file>",
  "where to write it (default: report.html in the bundle)",
);

command("merge <dirs...>", "Join the shards of a sweep or a screen.", "merge shard-* --out results")
  .requiredOption("--out <dir>", "where to write the joined bundle")
  .option(...CSV)
  .option(...THREADS);

command(
  "replay [source]",
  "Play one episode tick by tick. The source is a bundle's folder, a plan or a world.",
  "replay results --seed 7 --condition noise=low",
  "replay results --where 'bites > 2 and survived'",
  "replay --seed 7 --jsonl",
)
  .option("--seed <n>", "the episode's seed (default: 0)")
  .option("--episode <n>", "its number (default: 0)")
  .option("--where <expression>", "find a bundle's episodes by their columns, and play the first")
  .option("--limit <n>", "list this many of those (default: 20)")
  .option("--condition <name>", "which of the plan's conditions")
  .option(...POLICY)
  .option(...REFLEXES)
  .option(...LESION)
  .option(...SET)
  .addOption(
    new Option("--jsonl", "print a line of JSON for each tick, with signals, reward components and events").conflicts(
      "json",
    ),
  );

command(
  "train [file]",
  "Train a brain with PPO. The file is a recipe, in YAML or JSON.",
  "train --out brain",
  "train --variant modular_recurrent --task ten_days --seed 1 --out brain",
)
  .requiredOption("--out <dir>", "keep the checkpoints there, or carry on from the one it holds")
  .option("--variant <name>", "which brain (default: modular_full)")
  .option("--task <name>", "a task of the benchmark, which brings its own defaults, or ten_days")
  .option("--level <n>", "of that task, from 1 to 3 (default: 1)")
  .option("--curriculum <name>", "also train on a scenario's or a suite's starts; may be repeated", collect)
  .option("--seed <n>", "the run's seed (default: 0)")
  .option("--steps <n>", "steps of the world to train for (default: 25000000)")
  .option("--set <key=value>", "change one value of the recipe or its world; may be repeated", collect)
  .option(...THREADS);

command(
  "evaluate <brain>",
  "Compare a brain with the scripted policies, on holdout episodes of its own world.",
  "evaluate brain",
)
  .option("--seeds <ranges>", "holdout seeds (default: 0..9999)")
  .option(...REFLEXES)
  .option(...SET)
  .option(...THREADS)
  .option(...OUT);

command(
  "scenarios [names...]",
  "Score a policy on scenarios, suites or files of them (default: core and long_run), beside stay and random.",
  "scenarios --policy trained",
  "scenarios repaired my-scenarios.yaml --set noise=low",
)
  .option("--episodes <n>", "episodes of each scenario (default: 48)")
  .option(...POLICY)
  .option(...REFLEXES)
  .option(...LESION)
  .option(...SET);

command(
  "ablate <study>",
  "Train variants of a brain over several seeds, and compare them. The study is a file, or one of ladder, drops, interfaces, variants, noise, claims and admission.",
  "ablate ladder --out ladder",
  "ablate study.yaml --runs 10 --out results",
)
  .requiredOption("--out <dir>", "keep the study there, or finish the one it holds")
  .option("--runs <n>", "training seeds for each variant (default: 5)")
  .option("--steps <n>", "steps of the world in each run (default: 5000000)")
  .option("--set <key=value>", "change one value of the study or its world; may be repeated", collect)
  .option(...QUEUE)
  .option(...THREADS);

command("tasks", "List the benchmark's tasks, or earn their certificate again.", "tasks", "tasks --certify scan")
  .option("--certify [name]", "train, play and search, for one task or for all")
  .option("--out <dir>", "keep that work there, or finish what it holds (default: certificate)")
  .option(...QUEUE)
  .option(...THREADS);

command(
  "score",
  "Score a policy on the benchmark's test layouts, beside the reference brains, the oracle and random.",
  "score --policy forager --out results",
  "score --policy scan=run0 --policy scan=run1 --policy plume=run2 --policy plume=run3",
)
  .requiredOption(
    "--policy <name>",
    "a policy for all tasks, or task=policy; repeat it for several training runs",
    collect,
  )
  .option("--task <name>", "only this task; may be repeated", collect)
  .option("--level <n>", "only this level; may be repeated", collect)
  .option("--seeds <ranges>", "an episode of each on every level (default: 0..999)")
  .option("--sample-actions", "have a brain draw its actions, instead of taking the best")
  .option(...OUT)
  .option(...CSV)
  .option(...QUEUE)
  .option(...THREADS);

program
  .command("connectome")
  .description("Fetch or import a connectome, run it as a spiking network, or test claims about it.");

command(
  "connectome fetch [name]",
  "Download a published connectome, check its files and import them. With no name, list them.",
  "connectome fetch",
  "connectome fetch shiu-630",
)
  .option("--out <file>", "the new snapshot (default: NAME.connectome)")
  .option("--registry <file>", "your own list of data sets, in YAML or JSON")
  .option("--mirror <address>", "get the same files from there instead")
  .option("--cache <dir>", "keep downloads there (default: SALTICID_CACHE, or ~/.cache/salticid)");

command(
  "connectome import <edges>",
  "Make a snapshot from tables in CSV, plain text, Parquet or Feather.",
  "connectome import connections.csv.gz --neurons neurons.csv.gz --out fly.connectome",
)
  .requiredOption("--out <file>", "the new snapshot")
  .option("--neurons <file>", "a table of the neurons; any further ones add labels", collect)
  .option("--signs <rule>", "what transmitters mean: conservative or shiu (default: conservative)")
  .option("--sign <label=values:sign>", "override some neurons' sign, such as class=APL:-1; may be repeated", collect)
  .option("--unknown-sign <sign>", "for neurons whose transmitter decides nothing (default: 0)")
  .option("--min-count <n>", "leave out pairs with fewer synapses (default: 1, or 5 for MaleCNS)")
  .option("--drop-unknown", "leave out edges and labels of neurons that are not listed, instead of refusing them")
  .option("--sums <file>", "check the tables against this list of SHA-256 sums")
  .option("--dataset <name>", "recorded with every result")
  .option("--licence <name>", "recorded with every result");

command(
  "connectome run <file>",
  "Run an experiment: drive a network, lesion it, screen its neurons, and compare. The file is YAML or JSON, gzipped or not.",
  "connectome run examples/connectome/tiny.yaml --out tiny",
)
  .option("--snapshot <file>", "the graph, if the file names none or another")
  .option("--set <key=value>", "change one value of the experiment; may be repeated", collect)
  .option("--spikes", "with --json, print every spike and the last voltages")
  .option("--save-learning <file>", "write what the first run has learned by the end of its first trial")
  .option(...THREADS)
  .option(...QUEUE)
  .option("--shard <k/n>", "play only the kth of n shares of a screen, with k from 1")
  .option(...OUT);

command(
  "connectome assay [name]",
  "Play a stimulus under declared conditions, and give each claim a verdict. The name may be a file's. With none, list them.",
  "connectome assay examples/connectome/relay-assay.yaml --out relay",
)
  .option("--snapshot <file>", "the graph, if the file names none or another")
  .option("--set <key=value>", "change one value of the assay; may be repeated", collect)
  .option("--out <dir>", "write the results there");

command(
  "connectome claim <mapping> [study]",
  "Run a learning circuit in the spider or the hexapod, beside its four controls, and say whether a behavioural claim is allowed.",
  "connectome claim circuit --seeds 0..7",
)
  .option("--seeds <ranges>", "a life under each condition for each (default: 0..7)")
  .option("--set <key=value>", "change one value of the study; may be repeated", collect)
  .option("--save-learning <file>", "write what the first seed's normal life learned in training")
  .option(...THREADS);

command(
  "view [source]",
  "Watch or play episodes in a browser. The source is a bundle's folder, a training run's, a plan or a world.",
  "view",
  "view results --export site",
)
  .option("--port <n>", "serve on this port of 127.0.0.1 (default: a free one)")
  .option("--export <dir>", "write static files for any web host, instead of serving")
  .option(...POLICY)
  .option(...SET);

command(
  "worker",
  "Take sweeps' chunks, studies' training runs and screens' trials from a queue, until interrupted.",
  "worker --queue redis://host:6379",
)
  .option("--allow-code", "run the policy modules that sweeps send; trust all who can write to the queue")
  .option(...QUEUE)
  .option(...THREADS);

command(
  "interfaces [name]",
  "Print the registry, or one interface's signals.",
  "interfaces",
  "interfaces alert_center",
).option("--audit", "list every signal with its source, and what it leaks");

command(
  "bench [file]",
  "Measure this machine, on the default world or the one in the file.",
  "bench --envs 4096 --set noise=medium",
)
  .option("--envs <n>", "environments in the batch", "4096")
  .option("--threads <n>", "measure only this many threads (default: one, then all cores)")
  .option("--seconds <n>", "time to spend on each measurement", "2")
  .option(...SET);

command("serve", "Feed an outside trainer, through standard input and output or a socket.", "serve --port 7420")
  .option("--port <n>", "listen on this TCP port; 0 picks a free one")
  .option("--host <address>", "listen there; any but loopback needs a token in SALTICID_TOKEN (default: 127.0.0.1)")
  .option("--shared-fd <n>", "with pipes, put results in the open file that has this descriptor");

for (const each of program.commands.flatMap((top) => (top.commands.length > 0 ? top.commands : top)))
  each.option("--json", "print one JSON document, for an error too");

routeConsole();
process.on("uncaughtException", (error) => {
  reportFailure(error, json);
  process.exit();
});
await program.parseAsync().catch((error) => reportFailure(error, json));
