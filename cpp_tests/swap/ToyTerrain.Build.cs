using System.IO;
using UnrealBuildTool;

// An existing module that links the SDK itself. docs/replacing-native-code.md quotes the lines for the swap.
public class ToyTerrain : ModuleRules
{
    public ToyTerrain(ReadOnlyTargetRules Target) : base(Target)
    {
        PublicIncludePaths.Add(Path.Combine(ModuleDirectory, "engine"));
        PublicIncludePaths.Add(Path.Combine(ModuleDirectory, "adapters"));

        // The swap. It comes after the module's own include paths.
        string Sdk = Path.Combine(ModuleDirectory, "..", "ThirdParty", "Orrery", Target.Platform.ToString());
        bool bWindows = Target.Platform == UnrealTargetPlatform.Win64;
        string Name = bWindows ? "orrery_terrain_core.dll"
            : "liborrery_terrain_core" + (Target.Platform == UnrealTargetPlatform.Mac ? ".dylib" : ".so");
        PublicIncludePaths.Add(Path.Combine(Sdk, "include"));
        PublicDefinitions.Add("ORRERY_HOST_TYPES=\"OrreryAdapters.h\"");
        PublicAdditionalLibraries.Add(Path.Combine(Sdk, "lib", bWindows ? Name + ".lib" : Name));
        RuntimeDependencies.Add("$(BinaryOutputDir)/" + Name, Path.Combine(Sdk, bWindows ? "bin" : "lib", Name));
    }
}
