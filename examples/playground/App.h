// The window, and one turn of the loop.
#pragma once

#include "Panel.h"
#include "Scene.h"

#include <backends/imgui_impl_opengl3.h>
#include <backends/imgui_impl_sdl.h>

/// It lasts until the program ends.
inline SDL_Window* OpenWindow() {
    SDL_Window* Window = nullptr;
    if (SDL_Init(SDL_INIT_VIDEO) == 0) {
        SDL_GL_SetAttribute(SDL_GL_CONTEXT_PROFILE_MASK, SDL_GL_CONTEXT_PROFILE_CORE);
        SDL_GL_SetAttribute(SDL_GL_CONTEXT_MAJOR_VERSION, 3);
        SDL_GL_SetAttribute(SDL_GL_CONTEXT_MINOR_VERSION, 3);
        SDL_GL_SetAttribute(SDL_GL_RED_SIZE, 8);
        SDL_GL_SetAttribute(SDL_GL_DEPTH_SIZE, 24);
        for (int Samples = 4; Samples >= 0 && Window == nullptr; Samples -= 4) {
            SDL_GL_SetAttribute(SDL_GL_MULTISAMPLESAMPLES, Samples);
            Window = SDL_CreateWindow("OrreryTerrainCore", SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED, 1280, 720,
                                      SDL_WINDOW_OPENGL | SDL_WINDOW_RESIZABLE);
        }
    }
    SDL_GLContext Context = Window != nullptr ? SDL_GL_CreateContext(Window) : nullptr;
    if (Context == nullptr) {
        throw std::runtime_error(std::string("No OpenGL 3.3 window could be opened: ") + SDL_GetError());
    }
    SDL_GL_SetSwapInterval(1);
    ImGui::CreateContext();
    ImGui::GetIO().IniFilename = nullptr;
    ImGui_ImplSDL2_InitForOpenGL(Window, Context);
    ImGui_ImplOpenGL3_Init();
    return Window;
}

struct FApp {
    SDL_Window* Window = OpenWindow();
    FScene Scene;
    FGame Game;

    explicit FApp(const char* Heightmap) : Game(Heightmap) {}

    /// False once the window is closed.
    bool Step(float Seconds) {
        std::vector<SDL_Event> Events;
        for (SDL_Event Event; SDL_PollEvent(&Event) != 0;) {
            if (Event.type == SDL_QUIT) {
                return false;
            }
            ImGui_ImplSDL2_ProcessEvent(&Event);
            Events.push_back(Event);
        }
        SDL_GL_GetDrawableSize(Window, &Game.Camera.Width, &Game.Camera.Height);
        glViewport(0, 0, Game.Camera.Width, Game.Camera.Height);
        ImGui_ImplOpenGL3_NewFrame();
        ImGui_ImplSDL2_NewFrame();
        ImGui::NewFrame();
        // Only now does the panel know whether a click was its own.
        for (const SDL_Event& Event : Events) {
            const bool bClick = Event.type == SDL_MOUSEBUTTONDOWN || Event.type == SDL_MOUSEWHEEL;
            if (!(bClick && ImGui::GetIO().WantCaptureMouse) &&
                !(Event.type == SDL_KEYDOWN && ImGui::GetIO().WantTextInput)) {
                Game.Handle(Event);
            }
        }
        ShowPanel(Game);
        ImGui::Render();
        Game.Step(Seconds);
        return true;
    }

    void Draw() {
        Game.Draw_ms = Milliseconds([&] { Scene.Draw(Game); });
        ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
    }
};
