import type { Command } from "./command";
import { coverageGaps } from "./coverageGaps";
import { fix } from "./fix";
import { generateTests } from "./generateTests";
import { report } from "./report";
import { status } from "./status";
import { traceability } from "./traceability";
import { validateContract } from "./validateContract";

/** Each is also listed in package.json, as a slash command and for the Command Palette. */
export const COMMANDS: Command[] = [generateTests, validateContract, fix, coverageGaps, traceability, report, status];
