"use strict";(self.rspackChunkjupyterlab_chambers=self.rspackChunkjupyterlab_chambers||[]).push([[281],{203(e,o,r){var t=r(601),a=r.n(t),n=r(314),i=r.n(n),s=r(417),c=r.n(s),p=new URL(r(507),r.b),l=new URL(r(415),r.b),h=new URL(r(352),r.b),d=i()(a()),m=c()(p),f=c()(l),u=c()(h);d.push([e.id,`/* Fonts. The files are cut by scripts/fonts.mjs. */

@font-face {
  font-family: "Chambers Mono";
  src: url(${m}) format("woff2");
}

@font-face {
  font-family: "Chambers Sans";
  src: url(${f}) format("woff2");
}

@font-face {
  font-family: "Chambers Math";
  src: url(${u}) format("woff2");
}

:root {
  --chambers-glyph-fonts: "Chambers Mono", "Chambers Sans", "Chambers Math";
  --chambers-prose-fonts: var(--jp-content-font-family), var(--chambers-glyph-fonts);
  /* Glyphs have finer detail than letters. */
  --chambers-code-size: calc(var(--jp-code-font-size) * 1.12);
}

/* The completer and Shift+Tab help float outside the notebook that they serve. */
.chambers-notebook,
.chambers-file,
body:has(.chambers-notebook:focus-within) :is(.jp-Completer, .jp-Tooltip) {
  --jp-code-font-family: var(--chambers-glyph-fonts), monospace;
  --jp-code-font-size: var(--chambers-code-size);
  --jp-content-font-family: var(--chambers-prose-fonts);
}

code.language-bpl.language-bpl {
  --jp-code-font-family: var(--chambers-glyph-fonts), monospace;
}

/* A thickened ⍤ cannot be told from a thickened ⍥. */
.chambers-notebook .jp-CodeCell .cm-content,
.chambers-file .cm-content,
code.language-bpl {
  font-synthesis-weight: none;
}

/* Colours. Some of the themes' own are too faint for one thin glyph, or too like each other. */

body[data-jp-theme-light="true"] :is(.chambers-notebook, .chambers-file, code.language-bpl) {
  --jp-mirror-editor-comment-color: #376e6e;
  --jp-mirror-editor-keyword-color: #b0126a;
  --jp-mirror-editor-meta-color: #8a1fd6;
  --jp-mirror-editor-number-color: #007a00;
  --jp-mirror-editor-string-2-color: #a34a00;
}

body[data-jp-theme-light="false"] :is(.chambers-notebook, .chambers-file, code.language-bpl) {
  --jp-mirror-editor-comment-color: #7fb3b3;
  --jp-mirror-editor-def-color: #6cb8ff;
  --jp-mirror-editor-keyword-color: #ff94c8;
  --jp-mirror-editor-meta-color: #d48fff;
  --jp-mirror-editor-string-2-color: #ffb066;
  --jp-mirror-editor-tag-color: #66bb6a;
}

/* A backtick name that is being typed */

.cm-focused .chambers-name::after {
  content: attr(data-preview);
  margin-left: 1ch;
  padding: 0 0.5ch;
  border-radius: 3px;
  background: var(--jp-layout-color2);
  color: var(--jp-ui-font-color1);
}

/* The kernel labels each glyph in the completer with its name, which must not wrap onto the next row. */
body:has(.chambers-notebook:focus-within) .jp-Completer-typeExtended {
  white-space: nowrap;
}

/* The glyph bar */

.chambers-bar,
.chambers-report {
  border-bottom: var(--jp-border-width) solid var(--jp-border-color2);
  background: var(--jp-layout-color1);
  color: var(--jp-ui-font-color1);
  font-size: var(--jp-ui-font-size1);
}

.chambers-bar {
  display: grid;
  grid-template-columns: minmax(0, 1fr) auto;
  align-items: start;
  container-type: inline-size;
}

.chambers-glyphs {
  display: grid;
  grid-auto-flow: column;
  grid-auto-columns: 24px;
  grid-auto-rows: 24px;
  margin: 2px 8px 0;
  overflow: auto hidden;
  scrollbar-width: thin;
}

.chambers-all .chambers-glyphs {
  grid-auto-flow: row;
  grid-template-columns: repeat(auto-fill, 24px);
  max-height: 144px;
  overflow: hidden auto;
}

.chambers-more {
  height: 24px;
  margin: 2px 8px 0 0;
  border: 0;
  background: none;
  color: var(--jp-content-link-color);
  font: inherit;
  cursor: pointer;
}

.chambers-glyphs button {
  padding: 0;
  border: 0;
  background: none;
  color: var(--jp-ui-font-color0);
  font: 16px/24px var(--jp-code-font-family);
  cursor: pointer;
}

.chambers-glyphs button:is([data-group="0"], [data-group="2"]) {
  background: color-mix(in srgb, var(--jp-layout-color2) 55%, transparent);
}

.chambers-glyphs button[data-group]:hover {
  background: var(--jp-layout-color3);
}

.chambers-header :focus-visible {
  outline: 2px solid var(--jp-brand-color1);
  outline-offset: -2px;
}

/* A fixed height, so that pointing at a glyph never moves the cells. */
.chambers-caption {
  grid-column: 1 / -1;
  height: 22px;
  padding: 0 12px;
  overflow: hidden;
  font-family: var(--jp-content-font-family);
  line-height: 22px;
  text-overflow: ellipsis;
  white-space: pre;
}

@container (width < 680px) {
  .chambers-caption {
    height: 36px;
    line-height: 17px;
    white-space: pre-wrap;
  }
}

/* What Progress and Submit say */

.chambers-report-head {
  display: flex;
  align-items: center;
  gap: 1em;
  padding: 6px 12px;
}

.chambers-report-head button {
  margin-left: auto;
  padding: 3px 12px;
  border: var(--jp-border-width) solid var(--jp-border-color1);
  border-radius: var(--jp-border-radius);
  background: none;
  color: inherit;
  font: inherit;
  cursor: pointer;
}

.chambers-report .jp-OutputArea {
  max-height: 40vh;
  padding: 0 12px;
  overflow-y: auto;
}

.chambers-report .jp-OutputPrompt,
.chambers-report .jp-OutputArea-promptOverlay {
  display: none;
}

/* Outputs */

.chambers-notebook :is(.chambers-table, .chambers-progress table) {
  font-size: var(--jp-content-font-size1);
  font-variant-numeric: tabular-nums;
}

.chambers-notebook .chambers-mark {
  border-radius: 0 4px 4px 0;
}

/* Spaces matter in BPL, and half a formula means nothing, so a short one moves to the next line whole. */
.chambers-notebook .jp-RenderedHTMLCommon :is(p, li) > code,
.chambers-notebook .jp-RenderedHTMLCommon :is(p, li) > mjx-container:not([display="true"]) {
  display: inline-block;
  max-width: 100%;
  box-sizing: border-box;
}

.chambers-notebook .jp-RenderedHTMLCommon :is(p, li) > code {
  padding-block: 0;
  line-height: 1.3;
}

/* •plot draws on white. This is the labs' filter, which keeps each hue. */
body[data-jp-theme-light="false"] .chambers-notebook :is(.jp-RenderedSVG img, .chambers-plot) {
  filter: invert(0.933) hue-rotate(180deg);
}
`,""]),r.d(o,{},{A:d})},314(e){e.exports=function(e){var o=[];return o.toString=function(){return this.map(function(o){var r="",t=void 0!==o[5];return o[4]&&(r+="@supports (".concat(o[4],") {")),o[2]&&(r+="@media ".concat(o[2]," {")),t&&(r+="@layer".concat(o[5].length>0?" ".concat(o[5]):""," {")),r+=e(o),t&&(r+="}"),o[2]&&(r+="}"),o[4]&&(r+="}"),r}).join("")},o.i=function(e,r,t,a,n){"string"==typeof e&&(e=[[null,e,void 0]]);var i={};if(t)for(var s=0;s<this.length;s++){var c=this[s][0];null!=c&&(i[c]=!0)}for(var p=0;p<e.length;p++){var l=[].concat(e[p]);t&&i[l[0]]||(void 0!==n&&(void 0===l[5]||(l[1]="@layer".concat(l[5].length>0?" ".concat(l[5]):""," {").concat(l[1],"}")),l[5]=n),r&&(l[2]&&(l[1]="@media ".concat(l[2]," {").concat(l[1],"}")),l[2]=r),a&&(l[4]?(l[1]="@supports (".concat(l[4],") {").concat(l[1],"}"),l[4]=a):l[4]="".concat(a)),o.push(l))}},o}},417(e){e.exports=function(e,o){return(o||(o={}),e&&(e=String(e.__esModule?e.default:e),/^['"].*['"]$/.test(e)&&(e=e.slice(1,-1)),o.hash&&(e+=o.hash),/["'() \t\n]|(%20)/.test(e)||o.needQuotes))?'"'.concat(e.replace(/"/g,'\\"').replace(/\n/g,"\\n"),'"'):e}},601(e){e.exports=function(e){return e[1]}},192(e,o,r){r.r(o);var t=r(72),a=r.n(t),n=r(825),i=r.n(n),s=r(659),c=r.n(s),p=r(56),l=r.n(p),h=r(540),d=r.n(h),m=r(113),f=r.n(m),u=r(203),b={};b.styleTagTransform=f(),b.setAttributes=l(),b.insert=c().bind(null,"head"),b.domAPI=i(),b.insertStyleElement=d(),a()(u.A,b);let g=u.A&&u.A.locals?u.A.locals:void 0;r.d(o,{},{default:g})},72(e){var o=[];function r(e){for(var r=-1,t=0;t<o.length;t++)if(o[t].identifier===e){r=t;break}return r}function t(e,t){for(var a={},n=[],i=0;i<e.length;i++){var s=e[i],c=t.base?s[0]+t.base:s[0],p=a[c]||0,l="".concat(c," ").concat(p);a[c]=p+1;var h=r(l),d={css:s[1],media:s[2],sourceMap:s[3],supports:s[4],layer:s[5]};if(-1!==h)o[h].references++,o[h].updater(d);else{var m=function(e,o){var r=o.domAPI(o);return r.update(e),function(o){o?(o.css!==e.css||o.media!==e.media||o.sourceMap!==e.sourceMap||o.supports!==e.supports||o.layer!==e.layer)&&r.update(e=o):r.remove()}}(d,t);t.byIndex=i,o.splice(i,0,{identifier:l,updater:m,references:1})}n.push(l)}return n}e.exports=function(e,a){var n=t(e=e||[],a=a||{});return function(e){e=e||[];for(var i=0;i<n.length;i++){var s=r(n[i]);o[s].references--}for(var c=t(e,a),p=0;p<n.length;p++){var l=r(n[p]);0===o[l].references&&(o[l].updater(),o.splice(l,1))}n=c}}},659(e){var o={};e.exports=function(e,r){var t=function(e){if(void 0===o[e]){var r=document.querySelector(e);if(window.HTMLIFrameElement&&r instanceof window.HTMLIFrameElement)try{r=r.contentDocument.head}catch(e){r=null}o[e]=r}return o[e]}(e);if(!t)throw Error("Couldn't find a style target. This probably means that the value for the 'insert' parameter is invalid.");t.appendChild(r)}},540(e){e.exports=function(e){var o=document.createElement("style");return e.setAttributes(o,e.attributes),e.insert(o,e.options),o}},56(e,o,r){e.exports=function(e){var o=r.nc;o&&e.setAttribute("nonce",o)}},825(e){e.exports=function(e){if("u"<typeof document)return{update:function(){},remove:function(){}};var o=e.insertStyleElement(e);return{update:function(r){var t,a,n;t="",r.supports&&(t+="@supports (".concat(r.supports,") {")),r.media&&(t+="@media ".concat(r.media," {")),(a=void 0!==r.layer)&&(t+="@layer".concat(r.layer.length>0?" ".concat(r.layer):""," {")),t+=r.css,a&&(t+="}"),r.media&&(t+="}"),r.supports&&(t+="}"),(n=r.sourceMap)&&"u">typeof btoa&&(t+="\n/*# sourceMappingURL=data:application/json;base64,".concat(btoa(unescape(encodeURIComponent(JSON.stringify(n))))," */")),e.styleTagTransform(t,o,e.options)},remove:function(){var e;null===(e=o).parentNode||e.parentNode.removeChild(e)}}}},113(e){e.exports=function(e,o){if(o.styleSheet)o.styleSheet.cssText=e;else{for(;o.firstChild;)o.removeChild(o.firstChild);o.appendChild(document.createTextNode(e))}}},352(e,o,r){e.exports=r.p+"92099eb61131b4ad.woff2"},507(e,o,r){e.exports=r.p+"e8f389e991f798ff.woff2"},415(e,o,r){e.exports=r.p+"e817df3ddc3ff294.woff2"}}]);