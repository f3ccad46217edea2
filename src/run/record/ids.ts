import { InvalidInputError } from "../../runtime/errors.ts";
import { show } from "../../runtime/limits.ts";

declare const kind: unique symbol;

/** A UUID that the compiler will not take for a plain string, or for the id of something else. */
type Id<Kind extends string> = string & { readonly [kind]: Kind };

export type ArgumentRequestId = Id<"ArgumentRequestId">;
export type CatalogueId = Id<"CatalogueId">;
export type CommissionRunId = Id<"CommissionRunId">;
export type SelectionId = Id<"SelectionId">;
export type SelectionRecordId = Id<"SelectionRecordId">;
export type TurnId = Id<"TurnId">;

export const UUID = /^[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;

function idOf<Kind extends string>(name: Kind): (uuid: string) => Id<Kind> {
  return (uuid: string): Id<Kind> => {
    const canonical = String(uuid).toLowerCase();
    if (!UUID.test(canonical)) throw new InvalidInputError(`${name} must be a UUID, but is ${show(uuid)}.`);
    return canonical as Id<Kind>;
  };
}

export const ArgumentRequestId = idOf("ArgumentRequestId");
export const CatalogueId = idOf("CatalogueId");
export const CommissionRunId = idOf("CommissionRunId");
export const SelectionId = idOf("SelectionId");
export const SelectionRecordId = idOf("SelectionRecordId");
export const TurnId = idOf("TurnId");
