#include "anatomy/words.h"

#include <stdbool.h>
#include <string.h>

#define LONGEST_TOKEN 32

/* Words are separated by spaces. Those that mean nothing let compounds such as "toebase" be read.
 */
static const struct {
    marrow_words meaning;
    const char *words;
} lexicon[] = {
    {0, "base mid middle back rear hind root joint bone def s"},
    {WORD_SIDE, "l r left right lft rt lf rf lb rb"},
    {WORD_FRONT, "front fore"},
    {WORD_UPPER, "upper up"},
    {WORD_LOWER, "lower low down bottom"},
    {WORD_TIP, "tip end leaf nub"},
    {WORD_HELPER, "twist roll helper fix pole target corrective"},
    {WORD_HIPS, "pelvis"},
    {WORD_HIPS | WORD_GIRDLE, "hip"},
    {WORD_SPINE, "spine torso chest body abdomen waist ribcage thorax backbone"},
    {WORD_NECK, "neck cervical"},
    {WORD_HEAD, "head skull"},
    {WORD_JAW, "jaw chin mandible"},
    {WORD_MOUTH, "mouth beak"},
    {WORD_EYE, "eye eyeball pupil"},
    {WORD_FACE, "face nose snout lip lid brow cheek forehead teeth tooth temple whisker"},
    {WORD_EAR, "ear"},
    {WORD_HORN, "horn antler antenna antennae feeler tusk"},
    {WORD_TRUNK, "trunk tongue proboscis"},
    {WORD_HAIR, "hair ponytail pigtail braid bang beard mane"},
    {WORD_GIRDLE, "clavicle clavicule collar collarbone scapula shoulder rump coxa"},
    {WORD_ARM, "arm"},
    {WORD_ARM | WORD_UPPER, "humerus bicep"},
    {WORD_ARM | WORD_LOWER, "forearm elbow radius"},
    {WORD_ARM | WORD_PAW, "hand wrist palm fist"},
    {WORD_LEG, "leg"},
    {WORD_LEG | WORD_UPPER, "thigh femur"},
    {WORD_LEG | WORD_LOWER, "shin calf knee tibia"},
    {WORD_LEG | WORD_PAW, "foot feet ankle heel hoof paw"},
    {WORD_DIGIT, "finger toe digit index ring pinky ball talon"},
    {WORD_DIGIT | WORD_THUMB, "thumb"},
    {WORD_WING, "wing"},
    {WORD_FEATHER, "feather"},
    {WORD_FIN, "fin flipper fluke"},
    {WORD_TAIL, "tail scut"},
    {WORD_TENTACLE, "tentacle"},
    {WORD_SKIRT, "skirt dress apron loincloth robe coat"},
    {WORD_CAPE, "cape cloak scarf"},
    {WORD_PROP, "prop weapon sword shield gun hat helmet backpack bag sack necklace"},
    {WORD_FLESH, "belly stomach breast butt"},
};

/* Whether `token` is made of known words and nothing else. Of several readings it takes that with
 * the longest first word: "forearm" is not a front arm. */
static bool read_compound(const char *token, size_t length, marrow_words *found)
{
    if (length == 0)
        return true;
    for (size_t size = length; size > 0; size--) {
        for (size_t entry = 0; entry < sizeof lexicon / sizeof *lexicon; entry++) {
            for (const char *word = lexicon[entry].words; *word; word += strspn(word, " ")) {
                size_t word_size = strcspn(word, " ");
                bool starts = word_size == size && memcmp(word, token, size) == 0;
                word += word_size;
                if (starts && read_compound(token + size, length - size, found)) {
                    *found |= lexicon[entry].meaning;
                    return true;
                }
            }
        }
    }
    return false;
}

static bool is_upper(char c)
{
    return c >= 'A' && c <= 'Z';
}

static bool is_lower(char c)
{
    return c >= 'a' && c <= 'z';
}

/* Letters up to the next capital that starts a word: "L" and "Leg" in "LLeg". */
static size_t token_length(const char *text)
{
    size_t length = 0;
    while (is_lower(text[length]) ||
           (is_upper(text[length]) &&
            (length == 0 || (is_upper(text[length - 1]) && !is_lower(text[length + 1])))))
        length++;
    return length;
}

marrow_words marrow_words_read(const char *name)
{
    const char *space = strrchr(name, ':');
    marrow_words found = 0;
    for (name = space ? space + 1 : name; *name;) {
        size_t length = token_length(name);
        char token[LONGEST_TOKEN];
        if (length <= sizeof token) {
            for (size_t i = 0; i < length; i++)
                token[i] = (char)(name[i] | ('a' - 'A'));
            read_compound(token, length, &found);
        }
        name += length ? length : 1;
    }
    return found;
}
