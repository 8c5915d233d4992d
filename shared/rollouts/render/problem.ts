/** What is wrong with one field. It names paths and units, and never quotes their contents. */
export interface Fault {
  field: string;
  /** Continues a sentence that begins with the field. */
  problem: string;
  /** What the user should do, as whole sentences. */
  cure: string;
  /** Set if Poolwarden does not know what the operator does with the field. Otherwise the operator refuses it. */
  isUncertain?: boolean;
}

export interface RenderProblem extends Fault {
  /** The MachineConfig at fault. Undefined if it is the result as a whole. */
  config?: { metadata: { name: string }; origin?: string };
}

/** Such as "MachineConfig 50-a (in a.yaml): spec.kernelType is not a known type. Use default or realtime." */
export function describeProblem({ config, field, problem, cure }: RenderProblem): string {
  const file = config?.origin ? ` (in ${config.origin})` : '';
  const where = config ? `MachineConfig ${config.metadata.name}${file}` : "In the pool's merged config";
  return `${where}: ${field} ${problem}. ${cure}`;
}
