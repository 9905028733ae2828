// A stand-in for the part of UnrealBuildTool that our descriptors use, written from Epic's public documentation.
//   Rules.exe PROJECT_FOLDER MODULE PLATFORM
// prints what the module must be built with, one tab-separated fact a line.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;

namespace UnrealBuildTool
{
    // A struct, as in the engine, so that a `switch` on it does not compile.
    public struct UnrealTargetPlatform
    {
        public static readonly UnrealTargetPlatform Win64 = new UnrealTargetPlatform("Win64");
        public static readonly UnrealTargetPlatform Linux = new UnrealTargetPlatform("Linux");
        public static readonly UnrealTargetPlatform LinuxArm64 = new UnrealTargetPlatform("LinuxArm64");
        public static readonly UnrealTargetPlatform Mac = new UnrealTargetPlatform("Mac");

        readonly string Name;

        internal UnrealTargetPlatform(string InName) { Name = InName; }
        public static bool operator ==(UnrealTargetPlatform A, UnrealTargetPlatform B) => A.Name == B.Name;
        public static bool operator !=(UnrealTargetPlatform A, UnrealTargetPlatform B) => A.Name != B.Name;
        public override bool Equals(object Other) => Other is UnrealTargetPlatform && this == (UnrealTargetPlatform)Other;
        public override int GetHashCode() => Name.GetHashCode();
        public override string ToString() => Name;
    }

    public class ReadOnlyTargetRules
    {
        public UnrealTargetPlatform Platform { get; internal set; }
    }

    public class BuildException : Exception
    {
        public BuildException(string Format, params object[] Arguments) : base(string.Format(Format, Arguments)) { }
    }

    public class ModuleRules
    {
        public enum PCHUsageMode { Default, UseExplicitOrSharedPCHs }

        public class RuntimeDependencyList
        {
            internal readonly List<string> Staged = new List<string>();

            public void Add(string Destination, string Source) => Staged.Add(Destination + "\t" + Source);
        }

        public readonly ReadOnlyTargetRules Target;
        public PCHUsageMode PCHUsage;
        public readonly List<string> PublicDependencyModuleNames = new List<string>();
        public readonly List<string> PrivateDependencyModuleNames = new List<string>();
        public readonly List<string> PublicIncludePaths = new List<string>();
        public readonly List<string> PublicDefinitions = new List<string>();
        public readonly List<string> PublicAdditionalLibraries = new List<string>();
        public readonly RuntimeDependencyList RuntimeDependencies = new RuntimeDependencyList();

        public ModuleRules(ReadOnlyTargetRules InTarget) { Target = InTarget; }
        public string ModuleDirectory => Program.FolderOf(GetType().Name + ".Build.cs");
        public string PluginDirectory => Program.FolderOf("*.uplugin");
    }

    static class Program
    {
        static string Project;

        internal static string FolderOf(string Pattern) =>
            Path.GetDirectoryName(Directory.GetFiles(Project, Pattern, SearchOption.AllDirectories).Single());

        static void Report(string Module, ReadOnlyTargetRules Target)
        {
            var Rules = (ModuleRules)Activator.CreateInstance(Type.GetType(Module, true), Target);
            Rules.PublicIncludePaths.ForEach(Folder => Console.WriteLine("include\t" + Folder));
            Rules.PublicDefinitions.ForEach(Definition => Console.WriteLine("define\t" + Definition));
            Rules.PublicAdditionalLibraries.ForEach(Library => Console.WriteLine("link\t" + Library));
            Rules.RuntimeDependencies.Staged.ForEach(Pair => Console.WriteLine("stage\t" + Pair));
            Rules.PublicDependencyModuleNames.ForEach(Dependency => Report(Dependency, Target));
        }

        static int Main(string[] Arguments)
        {
            Project = Arguments[0];
            try
            {
                Report(Arguments[1], new ReadOnlyTargetRules { Platform = new UnrealTargetPlatform(Arguments[2]) });
                return 0;
            }
            catch (TargetInvocationException Failure) when (Failure.InnerException is BuildException)
            {
                Console.Error.WriteLine(Failure.InnerException.Message);
                return 1;
            }
        }
    }
}
