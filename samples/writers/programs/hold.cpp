#include <map>
#include <string>
#include <vector>
#include <sstream>
#include <algorithm>
#include <cmath>
#include <cstring>
#include <cstdio>
#include <cstdlib>
#include <regex.h>
#include <zlib.h>
__attribute__((noinline)) size_t stow(int n){ std::map<std::string,int> m; for(int i=0;i<n;i++){ std::ostringstream o; o<<"crate "<<i*7919%10007<<' '<<std::sqrt(i); m[o.str()]++; } return m.size(); }
static int order(const void*a,const void*b){return strcmp(*(char**)a,*(char**)b);}
__attribute__((noinline)) int sortall(int n){ std::vector<char*> v; for(int i=0;i<n;i++){char*p=(char*)malloc(32); snprintf(p,32,"%d %f",rand(),sin(i)); v.push_back(p);} qsort(v.data(),n,sizeof(char*),order); int r=v[0][0]; for(auto p:v)free(p); return r;}
__attribute__((noinline)) int pack(int n){ std::vector<unsigned char> a(n),b(2*n); for(auto&c:a)c=rand()%16; uLongf l=b.size(); compress(b.data(),&l,a.data(),n); return l;}
__attribute__((noinline)) int grepit(int n){regex_t r; regcomp(&r,"(a|b)+c[0-9]*x",REG_EXTENDED); int k=0; for(int i=0;i<n;i++) k+=!regexec(&r,"ababababbabc123123 abababc12x",0,0,0); return k;}
int main(){ printf("%zu %d %d %d\n",stow(700000),sortall(900000),pack(6000000),grepit(700000)); }
