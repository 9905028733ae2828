// playground [--shots FOLDER] [HEIGHTMAP]: see docs/playground.md.
#include "App.h"
#include "Tour.h"

int main(int Count, char** Arguments) try {
    const bool bTour = Count > 2 && std::string_view(Arguments[1]) == "--shots";
    const int First = bTour ? 3 : 1;
    const char* Heightmap = Count > First ? Arguments[First] : nullptr;
    if (Count > First + 1 || (Heightmap != nullptr && Heightmap[0] == '-')) {
        std::fputs("usage: scripts/play [--shots FOLDER] [HEIGHTMAP]\n", stderr);
        return 2;
    }
    // With no display, SDL would fall back on a window that nobody can see.
    SDL_SetHint(SDL_HINT_VIDEODRIVER, bTour ? "offscreen" : "x11,wayland,cocoa,windows");
    FApp App(Heightmap);
    if (bTour) {
        FTour(App, Arguments[2]).Run(Heightmap == nullptr);
        return 0;
    }
    for (float Seconds = 0; App.Step(Seconds);) {
        App.Draw();
        SDL_GL_SwapWindow(App.Window);
        Seconds = std::min(ImGui::GetIO().DeltaTime, 0.1F);
    }
    return 0;
} catch (const std::exception& Error) {
    std::fprintf(stderr, "%s\n", Error.what());
    return 1;
}
