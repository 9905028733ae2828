// A server's side of the check, written against the page for CheckSculptCommand.
#pragma once

#include "Native/SculptCommand.h"
#include "Script.h"

FSculptLimits AnyLimits(FDice& Dice);

/// Mostly allowed. Values often lie on a limit or just past it, and some commands break several rules at once.
FSculptCommand AnyCommand(FDice& Dice, const FSculptLimits& Limits, const FTerrainGrid& Grid);

/// Prints the refusal by name, since its number differs between the builds.
void Report(ESculptRefusal Refusal);

void ExpectEveryRefusalWasReported();
