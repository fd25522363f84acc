/// <reference path="node_preload.d.ts" />
// Every Node process of a measured command loads this first. It notes the heap's limit, and turns
// on a log of collections. Its own folder is the repetition's scratch folder.
"use strict";
const fs = require("fs");
const v8 = require("v8");

/** @returns {boolean} Whether standard output goes to tare, which takes the log's lines out. */
function writesToTare() {
  const own = fs.fstatSync(1);
  const tares = fs.statSync(`${__dirname}/stdout`);
  return own.dev === tares.dev && own.ino === tares.ino;
}

/** @param {HeapStatistics} heap */
function sizes(heap) {
  const mib = (/** @type {number} */ bytes) => (bytes / 2 ** 20).toFixed(1);
  return `${mib(heap.usedHeapSize)} (${mib(heap.totalHeapSize)})`;
}

// --trace-gc can write only to standard output, and would corrupt a file or a pipe there. This
// writes the same lines to a file of its own, from V8's profiler, once a second and at the exit.
function logFromProfiler() {
  const profiler = new v8.GCProfiler();
  const flush = () => {
    let lines = "";
    for (const { gcType, cost, beforeGC, afterGC } of profiler.stop().statistics) {
      if (gcType === "ProcessWeakCallbacks") continue; // It is part of another pause.
      const name = gcType === "MarkSweepCompact" ? "Mark-Compact" : gcType;
      lines +=
        `[${process.pid}:0x0] ${Math.round(process.uptime() * 1000)} ms: ${name} ` +
        `${sizes(beforeGC.heapStatistics)} -> ${sizes(afterGC.heapStatistics)} MB, ` +
        `${(cost / 1000).toFixed(3)} / 0.0 ms\n`;
    }
    fs.appendFileSync(`${__dirname}/node-log-${process.pid}`, lines);
    profiler.start();
  };
  profiler.start();
  require("timers").setInterval(flush, 1000).unref();
  process.on("exit", () => {
    flush();
    profiler.stop();
  });
}

if (require("worker_threads").isMainThread) {
  const flags = [process.env.NODE_OPTIONS, ...process.execArgv].join(" ");
  const limits = [...flags.matchAll(/--max[-_]old[-_]space[-_]size[= ](\d+)/g)];
  const isLogged = writesToTare() || v8.GCProfiler !== undefined;
  if (isLogged) fs.writeFileSync(`${__dirname}/node-limit-${process.pid}`, limits.pop()?.[1] ?? "");
  if (writesToTare()) {
    v8.setFlagsFromString("--trace-gc");
  } else if (isLogged) {
    logFromProfiler();
  }
}
