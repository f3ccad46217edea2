export const sources = {
  p99: { role: "metric", description: "Slowest requests", load: () => ({ value: 412, unit: "ms" }) },
  errors: { role: "trend", description: "Errors by hour", load: () => ({ points: [{ label: "9:00", value: 3 }] }) },
  payroll: { role: "table", description: "Pay by team", load: () => ({ columns: ["Team"], rows: [["Sales"]] }) },
};

export const p99 = { role: "metric", id: "latency", title: "Latency", source: "p99" };
export const errors = { role: "trend", id: "failures", title: "Failures", source: "errors" };
export const payroll = { role: "table", id: "salaries", title: "Salaries", source: "payroll" };
export const note = { role: "text", id: "note", title: "Note", text: "Check before you deploy." };

export const flat = (id, ...children) => ({ role: "flat", id, title: id, children });
export const tabs = (id, ...children) => ({ role: "tabs", id, title: id, children });
