using System.IO;
using UnrealBuildTool;

// The headers' wrappers are inline, so every module that depends on this one links the library itself.
public class OrreryTerrainCore : ModuleRules
{
    const string WithCMake = "`cmake -B build -DORRERY_BUILD_TESTS=OFF` and `cmake --build build --target orrery_package`";

    public OrreryTerrainCore(ReadOnlyTargetRules Target) : base(Target)
    {
        PCHUsage = PCHUsageMode.UseExplicitOrSharedPCHs;
        PrivateDependencyModuleNames.Add("Core");
        PublicIncludePaths.Add(Path.Combine(ThirdParty, "include"));

        if (Target.Platform == UnrealTargetPlatform.Win64)
        {
            UseLibrary("orrery_terrain_core.dll", ".lib", WithCMake + " on Windows");
        }
        else if (Target.Platform == UnrealTargetPlatform.Mac)
        {
            UseLibrary("liborrery_terrain_core.dylib", "", WithCMake + " on a Mac");
        }
        else if (Target.Platform == UnrealTargetPlatform.Linux)
        {
            UseLibrary("liborrery_terrain_core.so", "", "`scripts/package build/package x86_64` on Linux");
        }
        else if (Target.Platform == UnrealTargetPlatform.LinuxArm64)
        {
            UseLibrary("liborrery_terrain_core.so", "", "`scripts/package build/package aarch64` on Linux");
        }
        else
        {
            throw new BuildException("OrreryTerrainCore supports Win64, Linux, LinuxArm64 and Mac, not {0}.", Target.Platform);
        }
    }

    string ThirdParty
    {
        get { return Path.Combine(PluginDirectory, "Source", "ThirdParty"); }
    }

    // Links the library, and stages it beside the module's binary under the name that the loader asks for.
    void UseLibrary(string Name, string LinkSuffix, string HowToMake)
    {
        string Library = Path.Combine(ThirdParty, Target.Platform.ToString(), Name);
        foreach (string Needed in new[] { Library, Library + LinkSuffix })
        {
            if (!File.Exists(Needed))
            {
                throw new BuildException(
                    "{0} is missing. In a checkout of OrreryTerrainCore, run {1}, then copy build/package/OrreryTerrain over {2}.",
                    Needed, HowToMake, PluginDirectory);
            }
        }
        PublicAdditionalLibraries.Add(Library + LinkSuffix);
        RuntimeDependencies.Add("$(BinaryOutputDir)/" + Name, Library);
    }
}
