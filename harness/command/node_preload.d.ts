// The parts of Node that node_preload.js uses, for the type checker.
declare const __dirname: string;
declare const process: {
  pid: number;
  execArgv: string[];
  env: Record<string, string | undefined>;
  uptime(): number;
  on(event: "exit", listener: () => void): void;
};

interface HeapStatistics {
  usedHeapSize: number;
  totalHeapSize: number;
}

declare module "fs" {
  function fstatSync(fd: number): { dev: number; ino: number };
  function statSync(path: string): { dev: number; ino: number };
  function writeFileSync(path: string, text: string): void;
  function appendFileSync(path: string, text: string): void;
}

declare module "timers" {
  function setInterval(callback: () => void, ms: number): { unref(): void };
}

declare module "v8" {
  function setFlagsFromString(flags: string): void;
  class GCProfiler {
    start(): void;
    stop(): {
      statistics: {
        gcType: string;
        cost: number;
        beforeGC: { heapStatistics: HeapStatistics };
        afterGC: { heapStatistics: HeapStatistics };
      }[];
    };
  }
}

declare module "worker_threads" {
  const isMainThread: boolean;
}
