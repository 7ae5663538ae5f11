// Node loads this into each process and worker of a recorded program.
//
// `--cpu-prof` and `--heap-prof` reach workers and forked children, but no other child, and write
// nothing on Ctrl-C. This fills both gaps. It lies in a folder `node_modules`, so that it is nobody's
// own code.

const fs = require("node:fs");
const { Session } = require("node:inspector");
const { constants } = require("node:os");
const path = require("node:path");
const { Worker, isMainThread, threadId, workerData } = require("node:worker_threads");

const folder = path.join(__dirname, "..", "..");
const isForMemory = fs.existsSync(path.join(folder, "memory"));
const END = "callgrind-record: end";

/** Records this thread until it ends. */
function record() {
  const session = new Session();
  session.connect();
  if (!isForMemory) session.post("Profiler.enable");
  session.post(isForMemory ? "HeapProfiler.startSampling" : "Profiler.start");
  process.on("exit", () => {
    // The format of Node's own names, which tells the process and the thread.
    const name = `${isForMemory ? "Heap" : "CPU"}.0.0.${process.pid}.${threadId}.001`;
    const suffix = isForMemory ? "heapprofile" : "cpuprofile";
    session.post(isForMemory ? "HeapProfiler.stopSampling" : "Profiler.stop", (_, result) => {
      const { profile } = /** @type {{profile?: object}} */ (result ?? {});
      if (profile)
        fs.writeFileSync(path.join(folder, "recordings", `${name}.${suffix}`), JSON.stringify(profile));
    });
  });
}

/** Turns a signal into an exit, unless the program has a use for it. */
function exitOnSignal() {
  const onInterrupt = () => end(constants.signals.SIGINT);
  const end = (/** @type {number} */ number) => {
    const [name] = Object.entries(constants.signals).find(([, it]) => it === number) ?? [];
    const listeners = process.listeners(/** @type {NodeJS.Signals} */ (name));
    if (listeners.every((listener) => listener === onInterrupt)) process.exit(128 + number);
  };
  // Ctrl-C reaches this process by itself. Of other signals, callgrind-record tells first.
  process.prependOnceListener("SIGINT", onInterrupt);
  Object.defineProperty(globalThis, Symbol.for(END), { value: end });
  new Worker(__filename, { workerData: END, execArgv: [], env: {} }).unref();
}

/** A listener waits until the program is idle. The inspector can interrupt it. */
function watchForSignal() {
  const file = path.join(folder, "signal");
  const timer = setInterval(() => {
    const number = fs.existsSync(file) && Number(fs.readFileSync(file, "utf8"));
    if (!number) return;
    clearInterval(timer);
    const session = new Session();
    session.connectToMainThread();
    session.post("Runtime.evaluate", { expression: `globalThis[Symbol.for("${END}")](${number})` });
    session.disconnect();
  }, 100);
}

if (workerData === END) {
  watchForSignal();
} else {
  if (!process.execArgv.includes(isForMemory ? "--heap-prof" : "--cpu-prof")) record();
  if (isMainThread) exitOnSignal();
}
