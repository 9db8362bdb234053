/* What the page knows besides its contexts: titles, totals, thresholds and live bytes over time. */
#ifndef MPDATA_TOOLS_PAGE_FACTS_H
#define MPDATA_TOOLS_PAGE_FACTS_H

#include "tools/page/entries.h"
#include "tools/page/options.h"
#include "tools/text/json.h"

/* Writes members of the open object. */
void json_page_facts(json_writer *json, const page_entries *entries, const page_options *options);

#endif
