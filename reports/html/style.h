#pragma once

#include <string_view>

namespace tare::reports {

inline constexpr std::string_view kStyleSheet = R"(
body { font: 16px/1.5 system-ui, sans-serif; color: #1c1c1c; background: #fff; margin: 0 auto;
       max-width: 58rem; padding: 1rem 1rem 4rem; overflow-wrap: anywhere;
       -webkit-text-size-adjust: 100%; }
h1 { font-size: 1.9rem; margin: 1rem 0 0; }
h2 { font-size: 1.35rem; margin: 2.8rem 0 .6rem; border-bottom: 2px solid #1c1c1c; }
h3 { font-size: 1.05rem; margin: 1.6rem 0 .3rem; }
h3 small { font-weight: normal; margin-left: .3rem; }
p, ul { margin: .5rem 0; max-width: 50rem; }
ul { padding-left: 1.2rem; }
li { margin: .3rem 0; }
a { color: #005a8f; }
nav { display: flex; flex-wrap: wrap; gap: .2rem 1.2rem; margin-top: .8rem; }
small, .note, figcaption { color: #555; font-size: .82rem; }
.warning { background: #fff4e5; border-left: 4px solid #d55e00; padding: .5rem .8rem; }
pre { background: #f4f4f4; padding: .6rem .8rem; white-space: pre-wrap; font-size: .85rem; }
figure { margin: 1.8rem 0; max-width: 50rem; }
figure svg { display: block; width: 100%; height: auto; }
summary { cursor: pointer; margin-top: 1rem; color: #005a8f; }
.scroll { overflow-x: auto; }
table { border-collapse: collapse; font-size: .85rem; font-variant-numeric: tabular-nums;
        line-height: 1.3; overflow-wrap: normal; }
th, td { padding: .3rem .6rem; text-align: right; vertical-align: top; white-space: nowrap;
         border-bottom: 1px solid #e4e4e4; }
thead th { border-bottom: 1px solid #777; vertical-align: bottom; white-space: normal; }
tbody th, th.label { text-align: left; }
tbody th { font-weight: normal; }
tbody tr:hover { background: #f6f6f6; }
td small { display: block; font-size: .72rem; }
sup { color: #555; font-weight: normal; line-height: 0; margin-left: .15em; }
dl { display: grid; grid-template-columns: minmax(6rem, max-content) minmax(50%, 1fr);
     gap: .2rem 1.2rem; font-size: .9rem; margin: .4rem 0; }
dt { color: #555; }
dd { margin: 0; }
@media (max-width: 34rem) {
  figure > div { margin: 0 -.8rem; }
  h3 small { display: block; margin: 0; }
}
@media print {
  body { font-size: 10pt; max-width: none; padding: 0; }
  nav, .files, details:not([open]) { display: none; }
  h2, h3 { break-after: avoid; }
  figure, tr { break-inside: avoid; }
  figure { max-width: 16cm; }
  .scroll { overflow: visible; }
  table { font-size: 7.5pt; }
  th, td { padding: .15rem .3rem; white-space: normal; }
  td small { font-size: 6pt; }
}
)";

}  // namespace tare::reports
