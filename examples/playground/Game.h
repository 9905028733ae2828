// The controls, and the order of a frame: edit, step the physics, update the mesh.
#pragma once

#include "GroundRenderer.h"
#include "Truck.h"

#include <SDL.h>

#include <array>
#include <optional>

/// How long `Work` takes.
template <typename TWork> double Milliseconds(TWork Work) {
    const uint64_t Start = SDL_GetPerformanceCounter();
    Work();
    return 1000.0 * double(SDL_GetPerformanceCounter() - Start) / double(SDL_GetPerformanceFrequency());
}

class FGame {
public:
    FTerrainWorld World;
    FEditor Editor{World};
    FTruck Truck;
    FGroundRenderer Ground;
    FCamera Camera;
    /// The map's size, and that of a cell, in metres.
    float Cell = float(World.Query().Grid().Spacing_mm) / 1000;
    float SizeX = Cell * float(World.Query().Grid().CellsX), SizeY = Cell * float(World.Query().Grid().CellsY);
    /// The ground under the mouse.
    std::optional<FWorldXYZ> Pointer;
    /// The journal's newest rectangles: the least X and Y, and the greatest.
    std::vector<std::array<float, 4>> Changes;
    std::string SavePath = "playground.terrain";
    bool bDriving = false, bShowJournal = false, bShowPatches = false, bShowCosts = false;
    double Edit_ms = 0, Physics_ms = 0, Mesh_ms = 0, Draw_ms = 0;

    explicit FGame(const char* Heightmap) : World(MakeWorld(Heightmap)) {
        Editor.Radius = std::max(Editor.Radius, 4 * Cell);
        Editor.Strength = std::clamp(Cell / 4, Editor.Strength, 30.0F);
        Truck.Place(OnGround(SizeX / 2, SizeY / 2), 0);
        Camera.Eye = OnGround(SizeX / 2 - 20, SizeY / 2) + btVector3(0, 0, 10);
        Camera.LookAt(Truck.Pose().getOrigin() + btVector3(0, 0, 4));
    }

    /// The nearest ground on the map.
    btVector3 OnGround(float X, float Y) const {
        FWorldXYZ At{std::clamp(X, Cell / 2, SizeX - Cell / 2), std::clamp(Y, Cell / 2, SizeY - Cell / 2)};
        return World.Query().HeightAt({At.X, At.Y}, At.Z) ? ToVector(At) : btVector3(X, Y, Camera.Eye.z() - 2);
    }

    void Handle(const SDL_Event& Event) {
        if (Event.type == SDL_MOUSEMOTION) {
            Mouse = {Event.motion.x, Event.motion.y};
            if ((Event.motion.state & SDL_BUTTON_RMASK) != 0) {
                Camera.Yaw += 0.004F * float(Event.motion.xrel);
                Camera.Pitch = std::clamp(Camera.Pitch - 0.004F * float(Event.motion.yrel), -1.55F, 1.55F);
            }
        } else if (Event.type == SDL_MOUSEWHEEL) {
            Editor.Radius = std::clamp(Editor.Radius * btPow(1.15F, float(Event.wheel.y)), Cell, 200 * Cell);
        } else if (Event.type == SDL_MOUSEBUTTONDOWN && Event.button.button == SDL_BUTTON_LEFT) {
            if (Pick(); Pointer) {
                Editor.Press(*Pointer);
                bPressed = true;
            }
        } else if (Event.type == SDL_MOUSEBUTTONUP && Event.button.button == SDL_BUTTON_LEFT && bPressed) {
            Editor.Release();
            bPressed = false;
        } else if (Event.type == SDL_KEYDOWN || Event.type == SDL_KEYUP) {
            Held[Event.key.keysym.scancode] = Event.type == SDL_KEYDOWN;
            if (Event.type == SDL_KEYDOWN && Event.key.repeat == 0) {
                Command(Event.key.keysym.sym);
            }
        }
    }

    void Command(SDL_Keycode Key) {
        Editor.Message.clear();
        if (Key == SDLK_TAB) {
            bDriving = !bDriving;
        } else if (Key == SDLK_t && Pointer) {
            Truck.Place(ToVector(*Pointer), Camera.Yaw);
        } else if (Key == SDLK_RETURN) {
            Editor.FinishRoad();
        } else if (Key == SDLK_z) {
            Editor.Undo();
        } else if (Key == SDLK_y) {
            Editor.Redo();
        } else if (Key == SDLK_F5) {
            Editor.Save(SavePath);
        } else if (Key == SDLK_F9) {
            Editor.Load(SavePath);
        }
    }

    void Step(float Seconds) {
        const float Ahead = Axis(SDL_SCANCODE_W, SDL_SCANCODE_S), Aside = Axis(SDL_SCANCODE_D, SDL_SCANCODE_A);
        Edit_ms = Milliseconds([&] {
            if (Pick(); Pointer && bPressed) {
                Editor.Drag(*Pointer, Seconds);
            }
            if (bDriving && Cell <= 1) { // A rut is at least three cells wide.
                Truck.PressRuts(Editor);
            }
        });
        // Physics, the mesh and the journal all read this one snapshot.
        const FGroundQuery Query = World.Query();
        Physics_ms = Milliseconds([&] { Truck.Step(Query, Seconds, bDriving ? Ahead : 0, bDriving ? Aside : 0); });
        MoveCamera(Seconds, Ahead, Aside);
        Mesh_ms = Milliseconds([&] { Ground.Update(Query, Camera); });
        ReadJournal(Query);
    }

private:
    float Axis(SDL_Scancode More, SDL_Scancode Less) const { return float(Held[More]) - float(Held[Less]); }

    void Pick() {
        FGroundHit Hit;
        const btVector3 Ray = Camera.RayThrough(float(Mouse.x), float(Mouse.y));
        const bool bHit = World.Query().Raycast(ToWorld(Camera.Eye), ToWorld(Ray), INFINITY, Hit);
        Pointer = bHit ? std::optional(Hit.Position) : std::nullopt;
    }

    void MoveCamera(float Seconds, float Ahead, float Aside) {
        const float Floor = OnGround(Camera.Eye.x(), Camera.Eye.y()).z() + 1;
        const float Altitude = std::max(Camera.Eye.z() - Floor, 0.0F);
        if (bDriving) {
            Camera.Eye = Camera.Eye.lerp(Truck.Pose()({-12, 0, 0}) + btVector3(0, 0, 6), 3 * Seconds);
            Camera.LookAt(Truck.Pose().getOrigin() + btVector3(0, 0, 2));
        } else {
            const btVector3 Way = Camera.Forward() * Ahead + Camera.Right() * Aside +
                                  btVector3(0, 0, Axis(SDL_SCANCODE_E, SDL_SCANCODE_Q));
            Camera.Eye += Way * (10 + Altitude) * (Held[SDL_SCANCODE_LSHIFT] ? 4.0F : 1.0F) * Seconds;
        }
        Camera.Eye.setZ(std::clamp(Camera.Eye.z(), Floor, Floor + SizeX + SizeY));
        Camera.Near = 0.3F + Altitude / 50;
    }

    void ReadJournal(const FGroundQuery& Query) {
        FGroundChange Entry;
        for (FChangesRead Read{.bMore = true}; Read.bMore;) {
            Read = Query.ChangesSince(Cursor, &Entry, 1);
            if (Read.bReset) {
                Changes.clear();
            } else if (Read.Count == 1) {
                const std::array Box{float(Entry.Min.X), float(Entry.Min.Y), float(Entry.Max.X), float(Entry.Max.Y)};
                std::erase(Changes, Box);
                Changes.insert(Changes.begin(), Box);
                Changes.resize(std::min<size_t>(Changes.size(), 32));
            }
        }
    }

    FGroundCursor Cursor;
    SDL_Point Mouse{};
    bool Held[SDL_NUM_SCANCODES] = {}, bPressed = false;
};
