// A scripted tour that plays by sending mouse and key events, takes pictures and looks for cracks. A game needs none of
// it.
#pragma once

#include "App.h"

#include <stb/stb_image_write.h>

#include <cstdio>
#include <filesystem>

class FTour {
public:
    FTour(FApp& InApp, std::filesystem::path InFolder) : App(InApp), Folder(std::move(InFolder)) {}

    /// The tools and the truck need the valley's gentle floor. Any other map gets only the flight.
    void Run(bool bValley) {
        std::filesystem::create_directories(Folder);
        Game.SavePath = Folder / "tour.terrain";
        if (bValley) {
            Look({-30, 0, 70}, {10, 0, 0});
            Point({-12, 0, 0});
            Tap(SDLK_t);
            UseEveryTool();
            BuildSite();
            Drive();
        }
        Look({-16, -9, 7}, {14, 1.5F, 0});
        Shoot("site");
        Game.bShowJournal = Game.bShowPatches = Game.bShowCosts = true;
        Look({-55, -30, 40}, {20, 0, 0});
        Shoot("overlays");

        const uint64_t Saved = Game.World.StateHash();
        Tap(SDLK_F5);
        FlyAndDig();
        Expect(Game.World.StateHash() != Saved, "The flight sculpted nothing.");
        Tap(SDLK_F9);
        Expect(Game.World.StateHash() == Saved, "The load did not bring back the saved ground.");
        FindCracks();
        std::printf("%d frames were checked, and %zu pixels showed a crack.\n", Checked, Cracks);
        Expect(Cracks == 0, "The ground has cracks: see crack.png.");
    }

private:
    /// Metres from the middle of the map, and above the ground. A coarse map gets a larger tour.
    btVector3 Place(const btVector3& At) const {
        return Game.OnGround(Game.SizeX / 2 + At.x() * Scale, Game.SizeY / 2 + At.y() * Scale) +
               btVector3(0, 0, At.z() * Scale);
    }

    static void Expect(bool bTrue, const std::string& Otherwise) {
        if (!bTrue) {
            throw std::runtime_error(Otherwise);
        }
    }

    void Wait(int Frames) {
        for (int Frame = 0; Frame < Frames; ++Frame) {
            Expect(App.Step(1.0F / 60), "The tour was stopped.");
            Expect(Game.Editor.Message.empty(), Game.Editor.Tool->Name + (": " + Game.Editor.Message));
        }
    }

    void Send(SDL_Event Event) {
        SDL_PushEvent(&Event);
        Wait(1);
    }

    void Key(SDL_EventType Type, SDL_Keycode Code) {
        Send({.key = {.type = Type, .keysym = {.scancode = SDL_GetScancodeFromKey(Code), .sym = Code}}});
    }

    void Tap(SDL_Keycode Code) {
        Key(SDL_KEYDOWN, Code);
        Key(SDL_KEYUP, Code);
    }

    void Point(const btVector3& At) {
        const btVector3 Pixel = Game.Camera.PixelOf(Place(At));
        Send({.motion = {.type = SDL_MOUSEMOTION, .x = int(Pixel.x()), .y = int(Pixel.y())}});
    }

    void Button(SDL_EventType Type) { Send({.button = {.type = Type, .button = SDL_BUTTON_LEFT}}); }

    void Look(const btVector3& From, const btVector3& To) {
        Game.Camera.Eye = Place(From);
        Game.Camera.LookAt(Place(To));
        Wait(1);
    }

    void Choose(std::string_view Name, float Radius, float Strength) {
        Game.Editor.Tool = std::ranges::find(kTools, Name, &FTool::Name);
        Game.Editor.Radius = std::max(Radius * Scale, 4 * Game.Cell);
        Game.Editor.Strength = Strength;
    }

    void Stroke(const btVector3& From, const btVector3& To, int Frames = 30) {
        Point(From);
        Button(SDL_MOUSEBUTTONDOWN);
        for (int Frame = 1; Frame <= Frames; ++Frame) {
            Point(From.lerp(To, float(Frame) / float(Frames)));
        }
        Button(SDL_MOUSEBUTTONUP);
    }

    void Click(const btVector3& At) { Stroke(At, At, 0); }

    bool Differs(const FGroundQuery& Older, EGroundChangeWhat What) const {
        size_t Tiles = 0;
        Check(Game.World.Query().ChangedTiles(Older, nullptr, 0, Tiles, {.What = What}));
        return Tiles != 0;
    }

    /// Each must change the ground, and its undo and redo must be exact.
    void UseEveryTool() {
        const uint64_t Untouched = Game.World.StateHash();
        for (const FTool& Tool : kTools) {
            // Two rows. Erode and Restore need something to work on, so they get the end of Raise's ridge.
            const bool bMends = Tool.Brush == EBrushKind::Erode || Tool.Brush == EBrushKind::Restore;
            const auto Index = bMends ? 0 : &Tool - kTools;
            const btVector3 From(Index < 10 ? 18 : -4, 7 * float(Index % 10) - 32, 0);
            const FGroundQuery Before = Game.World.Query();
            Choose(Tool.Name, 2.5F, 0.6F);
            Stroke(From, From + btVector3(bMends ? 3 : 12, 0, 0));
            if (Tool.Use == EUse::Road) {
                Click(From + btVector3(20, 8, 0));
                Tap(SDLK_RETURN);
            }
            const bool bPaints = Tool.Brush == EBrushKind::Paint || Tool.Brush == EBrushKind::PaintChannel;
            Expect(Differs(Before, bPaints ? EGroundChangeWhat::None : EGroundChangeWhat::Heights),
                   Tool.Name + std::string(" changed nothing."));
            const uint64_t After = Game.World.StateHash();
            Tap(SDLK_z);
            const bool bUndone = Game.World.StateHash() == Before.StateHash();
            Tap(SDLK_y);
            Expect(bUndone && Game.World.StateHash() == After,
                   Tool.Name + std::string(" was not undone and redone exactly."));
        }
        Look({-28, -5, 40}, {8, -5, 0});
        Shoot("tools");
        for (size_t Index = 0; Index < std::size(kTools); ++Index) {
            Tap(SDLK_z);
        }
        Expect(Game.World.StateHash() == Untouched, "Undo did not bring back the first ground.");
    }

    void BuildSite() {
        Look({-10, 0, 220}, {50, 0, 0});
        Choose("Road", 2.8F, 1);
        for (const btVector3& At :
             {btVector3(-25, 24, 0), {10, 25, 0}, {45, 20, 0}, {80, 38, 0}, {125, 25, 0}, {170, 50, 0}}) {
            Click(At);
        }
        Tap(SDLK_RETURN);
        Look({-30, 0, 70}, {10, 0, 0});
        Choose("Plate", 6, 1);
        Click({27, 5, 0});
        Choose("Blast", 6, 1.6F);
        Click({3, 5, 0});
        Choose("Dump", 5, 0.25F);
        Stroke({14, 13, 0}, {16, 15, 0});
        Choose("Blade", 3, 0.3F);
        Stroke({22, -8, 0}, {14, -4, 0});
    }

    void Drive() {
        Look({50, -14, 15}, {28, -14, 0});
        Point({28, -14, 0});
        Tap(SDLK_t);
        Tap(SDLK_TAB);
        Wait(60);
        const btVector3 Start = Game.Truck.Pose().getOrigin();
        const FGroundQuery Before = Game.World.Query();
        Key(SDL_KEYDOWN, SDLK_w);
        Wait(170);
        Key(SDL_KEYDOWN, SDLK_a);
        Wait(35);
        Key(SDL_KEYUP, SDLK_a);
        Wait(25);
        Shoot("driving");
        Key(SDL_KEYUP, SDLK_w);
        Wait(90);
        Tap(SDLK_TAB);
        Expect(Game.Truck.Pose().getOrigin().distance(Start) > 5, "The truck did not move.");
        Expect(Differs(Before, EGroundChangeWhat::Heights), "The truck left no ruts.");
    }

    /// The view never settles here, so patches split, merge and morph while the ground changes under them.
    void FlyAndDig() {
        Choose("Noise", 14, 2 * Scale);
        Look({-60, 0, 30}, {-30, 0, 0});
        Point({-30, 0, 0});
        Button(SDL_MOUSEBUTTONDOWN);
        for (int Frame = 0; Frame < 40; ++Frame) {
            const float Along = 7 * float(Frame) - 60, Height = 35 + 25 * btCos(float(Frame) / 4);
            Look({Along, Along / 2, Height}, {Along + 1.5F * Height, Along / 2 + 20 * btSin(float(Frame)), 0});
            FindCracks();
        }
        Button(SDL_MOUSEBUTTONUP);
    }

    /// Draws black ground on magenta. A ray that gets below the lowest post while over the map must have met the mesh.
    void FindCracks() {
        const FCamera& Camera = Game.Camera;
        glEnable(GL_DEPTH_TEST);
        glClearColor(1, 0, 1, 1);
        glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
        Black.Use(Camera, 1);
        Game.Ground.Draw(Black, Camera);
        const std::vector<uint32_t> Pixels = ReadPixels();
        FGroundHeightRange Range;
        Game.World.Query().HeightRangeOver({0, 0}, {Game.SizeX, Game.SizeY}, Range);
        const float Drop = float(Range.Min_mm) / 1000 - 1 - Camera.Eye.z();
        const size_t Earlier = Cracks;
        for (int Y = 0; Y < Camera.Height; ++Y) {
            for (int X = 0; X < Camera.Width; ++X) {
                if ((Pixels[(Camera.Height - 1 - Y) * Camera.Width + X] & 0xFFFFFF) != 0) {
                    const btVector3 Ray = Camera.RayThrough(float(X), float(Y)),
                                    End = Camera.Eye + Ray * Drop / Ray.z();
                    Cracks += size_t(Ray.z() < 0 && std::abs(End.x() / Game.SizeX - 0.5) < 0.48 &&
                                     std::abs(End.y() / Game.SizeY - 0.5) < 0.48);
                }
            }
        }
        ++Checked;
        if (Earlier == 0 && Cracks != 0) {
            Write("crack");
        }
    }

    std::vector<uint32_t> ReadPixels() const {
        std::vector<uint32_t> Pixels(size_t(Game.Camera.Width) * Game.Camera.Height);
        glReadPixels(0, 0, Game.Camera.Width, Game.Camera.Height, GL_RGBA, GL_UNSIGNED_BYTE, Pixels.data());
        Expect(glGetError() == GL_NO_ERROR, "OpenGL reported an error.");
        return Pixels;
    }

    void Write(const std::string& Name) const {
        const std::string Path = Folder / (Name + ".png");
        stbi_flip_vertically_on_write(1);
        Expect(stbi_write_png(Path.c_str(), Game.Camera.Width, Game.Camera.Height, 4, ReadPixels().data(), 0) != 0,
               Path + " could not be written.");
    }

    void Shoot(const std::string& Name) {
        Send({.motion = {.type = SDL_MOUSEMOTION, .y = -10'000}}); // At the sky, which hides the brush.
        for (int Frame = 0; Frame < 300 && !Game.bDriving && (Frame < 30 || !Game.Ground.View.IsSettled()); ++Frame) {
            Wait(1);
        }
        if (Game.bShowCosts) { // The panel shows what the frame before drew.
            App.Draw();
            Wait(1);
        }
        App.Draw();
        Write(Name);
    }

    FApp& App;
    FGame& Game = App.Game;
    std::filesystem::path Folder;
    FProgram Black{kGroundVertexShader, kBlackFragmentShader};
    float Scale = std::min(4 * Game.Cell, std::min(Game.SizeX, Game.SizeY) / 600);
    int Checked = 0;
    size_t Cracks = 0;
};
