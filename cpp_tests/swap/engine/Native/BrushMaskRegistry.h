// The engine's own masks. Their ids are counted, where the library's come from content.
#pragma once

#include <cstdint>
#include <map>
#include <string>

class FBrushMaskRegistry {
public:
    uint64_t Add(const std::string& Asset) {
        Assets[++LastId] = Asset;
        return LastId;
    }

    void Remove(uint64_t Id) { Assets.erase(Id); }

    const std::string* Find(uint64_t Id) const {
        const auto Found = Assets.find(Id);
        return Found == Assets.end() ? nullptr : &Found->second;
    }

private:
    uint64_t LastId = 0;
    std::map<uint64_t, std::string> Assets;
};
