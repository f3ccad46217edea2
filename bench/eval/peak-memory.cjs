process.on("exit", () => require("node:fs").writeSync(2, String(process.resourceUsage().maxRSS)));
