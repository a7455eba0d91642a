import type { Matrix, Status, TracedTest } from "./results";

export function testsByRequirement({ tests }: Matrix): Map<string, TracedTest[]> {
  const citing = new Map<string, TracedTest[]>();
  for (const test of tests) {
    for (const id of test.requirement_ids) {
      const others = citing.get(id);
      if (others) others.push(test);
      else citing.set(id, [test]);
    }
  }
  return citing;
}

export const inWords = (status: Status): string => status.replace("_", " ");
