using UnrealBuildTool;

// All that a game module needs.
public class Game : ModuleRules
{
    public Game(ReadOnlyTargetRules Target) : base(Target)
    {
        PublicDependencyModuleNames.Add("OrreryTerrainCore");
    }
}
