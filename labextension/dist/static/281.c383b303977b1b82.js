"use strict";(self.rspackChunkjupyterlab_chambers=self.rspackChunkjupyterlab_chambers||[]).push([[281],{203(e,r,o){var t=o(601),a=o.n(t),n=o(314),s=o.n(n),i=o(417),c=o.n(i),p=new URL(o(507),o.b),l=new URL(o(415),o.b),f=new URL(o(352),o.b),h=s()(a()),d=c()(p),u=c()(l),m=c()(f);h.push([e.id,`/* Fonts. The files are cut by scripts/fonts.mjs. */

@font-face {
  font-family: "Chambers Mono";
  src: url(${d}) format("woff2");
}

@font-face {
  font-family: "Chambers Sans";
  src: url(${u}) format("woff2");
}

@font-face {
  font-family: "Chambers Math";
  src: url(${m}) format("woff2");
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
  display: flow-root;
  container-type: inline-size;
}

.chambers-glyphs {
  display: grid;
  grid-template-columns: repeat(auto-fill, 24px);
  grid-auto-rows: 24px;
  max-height: 96px;
  margin: 2px 8px 0;
  overflow-y: auto;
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
`,""]),o.d(r,{},{A:h})},314(e){e.exports=function(e){var r=[];return r.toString=function(){return this.map(function(r){var o="",t=void 0!==r[5];return r[4]&&(o+="@supports (".concat(r[4],") {")),r[2]&&(o+="@media ".concat(r[2]," {")),t&&(o+="@layer".concat(r[5].length>0?" ".concat(r[5]):""," {")),o+=e(r),t&&(o+="}"),r[2]&&(o+="}"),r[4]&&(o+="}"),o}).join("")},r.i=function(e,o,t,a,n){"string"==typeof e&&(e=[[null,e,void 0]]);var s={};if(t)for(var i=0;i<this.length;i++){var c=this[i][0];null!=c&&(s[c]=!0)}for(var p=0;p<e.length;p++){var l=[].concat(e[p]);t&&s[l[0]]||(void 0!==n&&(void 0===l[5]||(l[1]="@layer".concat(l[5].length>0?" ".concat(l[5]):""," {").concat(l[1],"}")),l[5]=n),o&&(l[2]&&(l[1]="@media ".concat(l[2]," {").concat(l[1],"}")),l[2]=o),a&&(l[4]?(l[1]="@supports (".concat(l[4],") {").concat(l[1],"}"),l[4]=a):l[4]="".concat(a)),r.push(l))}},r}},417(e){e.exports=function(e,r){return(r||(r={}),e&&(e=String(e.__esModule?e.default:e),/^['"].*['"]$/.test(e)&&(e=e.slice(1,-1)),r.hash&&(e+=r.hash),/["'() \t\n]|(%20)/.test(e)||r.needQuotes))?'"'.concat(e.replace(/"/g,'\\"').replace(/\n/g,"\\n"),'"'):e}},601(e){e.exports=function(e){return e[1]}},192(e,r,o){o.r(r);var t=o(72),a=o.n(t),n=o(825),s=o.n(n),i=o(659),c=o.n(i),p=o(56),l=o.n(p),f=o(540),h=o.n(f),d=o(113),u=o.n(d),m=o(203),b={};b.styleTagTransform=u(),b.setAttributes=l(),b.insert=c().bind(null,"head"),b.domAPI=s(),b.insertStyleElement=h(),a()(m.A,b);let g=m.A&&m.A.locals?m.A.locals:void 0;o.d(r,{},{default:g})},72(e){var r=[];function o(e){for(var o=-1,t=0;t<r.length;t++)if(r[t].identifier===e){o=t;break}return o}function t(e,t){for(var a={},n=[],s=0;s<e.length;s++){var i=e[s],c=t.base?i[0]+t.base:i[0],p=a[c]||0,l="".concat(c," ").concat(p);a[c]=p+1;var f=o(l),h={css:i[1],media:i[2],sourceMap:i[3],supports:i[4],layer:i[5]};if(-1!==f)r[f].references++,r[f].updater(h);else{var d=function(e,r){var o=r.domAPI(r);return o.update(e),function(r){r?(r.css!==e.css||r.media!==e.media||r.sourceMap!==e.sourceMap||r.supports!==e.supports||r.layer!==e.layer)&&o.update(e=r):o.remove()}}(h,t);t.byIndex=s,r.splice(s,0,{identifier:l,updater:d,references:1})}n.push(l)}return n}e.exports=function(e,a){var n=t(e=e||[],a=a||{});return function(e){e=e||[];for(var s=0;s<n.length;s++){var i=o(n[s]);r[i].references--}for(var c=t(e,a),p=0;p<n.length;p++){var l=o(n[p]);0===r[l].references&&(r[l].updater(),r.splice(l,1))}n=c}}},659(e){var r={};e.exports=function(e,o){var t=function(e){if(void 0===r[e]){var o=document.querySelector(e);if(window.HTMLIFrameElement&&o instanceof window.HTMLIFrameElement)try{o=o.contentDocument.head}catch(e){o=null}r[e]=o}return r[e]}(e);if(!t)throw Error("Couldn't find a style target. This probably means that the value for the 'insert' parameter is invalid.");t.appendChild(o)}},540(e){e.exports=function(e){var r=document.createElement("style");return e.setAttributes(r,e.attributes),e.insert(r,e.options),r}},56(e,r,o){e.exports=function(e){var r=o.nc;r&&e.setAttribute("nonce",r)}},825(e){e.exports=function(e){if("u"<typeof document)return{update:function(){},remove:function(){}};var r=e.insertStyleElement(e);return{update:function(o){var t,a,n;t="",o.supports&&(t+="@supports (".concat(o.supports,") {")),o.media&&(t+="@media ".concat(o.media," {")),(a=void 0!==o.layer)&&(t+="@layer".concat(o.layer.length>0?" ".concat(o.layer):""," {")),t+=o.css,a&&(t+="}"),o.media&&(t+="}"),o.supports&&(t+="}"),(n=o.sourceMap)&&"u">typeof btoa&&(t+="\n/*# sourceMappingURL=data:application/json;base64,".concat(btoa(unescape(encodeURIComponent(JSON.stringify(n))))," */")),e.styleTagTransform(t,r,e.options)},remove:function(){var e;null===(e=r).parentNode||e.parentNode.removeChild(e)}}}},113(e){e.exports=function(e,r){if(r.styleSheet)r.styleSheet.cssText=e;else{for(;r.firstChild;)r.removeChild(r.firstChild);r.appendChild(document.createTextNode(e))}}},352(e,r,o){e.exports=o.p+"92099eb61131b4ad.woff2"},507(e,r,o){e.exports=o.p+"e8f389e991f798ff.woff2"},415(e,r,o){e.exports=o.p+"e817df3ddc3ff294.woff2"}}]);